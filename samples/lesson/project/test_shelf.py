import unittest
from datetime import date

from shelf import LoanError, Shelf

MAY_1 = date(2026, 5, 1)


class ShelfTest(unittest.TestCase):
    def setUp(self):
        self.shelf = Shelf(["atlas", "herbal"])

    def test_a_loan_runs_three_weeks(self):
        loan = self.shelf.lend("atlas", "m1", MAY_1)
        self.assertEqual(loan.due, date(2026, 5, 22))

    def test_a_book_is_lent_once(self):
        self.shelf.lend("atlas", "m1", MAY_1)
        with self.assertRaises(LoanError):
            self.shelf.lend("atlas", "m2", MAY_1)

    def test_renewing_moves_the_due_date(self):
        self.shelf.lend("atlas", "m1", MAY_1)
        loan = self.shelf.renew("atlas", date(2026, 5, 20))
        self.assertEqual(loan.due, date(2026, 6, 10))
        self.assertEqual(loan.renewals, 1)

    def test_a_late_return_is_fined(self):
        self.shelf.lend("atlas", "m1", MAY_1)
        self.assertEqual(self.shelf.give_back("atlas", date(2026, 5, 26)), 1.0)
