def mean(numbers):
    raise NotImplementedError


def spread(numbers):
    raise NotImplementedError
