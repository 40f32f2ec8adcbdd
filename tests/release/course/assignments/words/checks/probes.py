def home_of(function):
    return function.__code__.co_filename
