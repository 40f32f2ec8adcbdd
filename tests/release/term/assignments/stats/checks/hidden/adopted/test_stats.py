import unittest

from stats import mean, spread


class TestStats(unittest.TestCase):
    def test_mean(self):
        self.assertEqual(mean([1, 2, 6]), 3)

    def test_spread(self):
        self.assertEqual(spread([4, 1, 9]), 8)
