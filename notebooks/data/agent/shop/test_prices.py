import unittest

from prices import delivery, subtotal


class Prices(unittest.TestCase):
    def test_two_kettles(self):
        self.assertEqual(subtotal({"kettle": 2}), 160)

    def test_free_delivery(self):
        self.assertEqual([delivery(199), delivery(200)], [10, 0])
