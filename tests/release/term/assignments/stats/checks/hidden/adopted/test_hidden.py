import unittest

from stats import mean


class TestHidden(unittest.TestCase):
    def test_half(self):
        self.assertEqual(mean([1, 2]), 1.5)
