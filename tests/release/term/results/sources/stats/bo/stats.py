def mean(numbers):
    return sum(numbers) // len(numbers)


def spread(numbers):
    return max(numbers) - min(numbers)
