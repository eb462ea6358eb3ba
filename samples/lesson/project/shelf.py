"""Loans for a small lending shelf."""
from dataclasses import dataclass
from datetime import date, timedelta

LOAN_DAYS = 21
MAX_LOANS = 5
MAX_RENEWALS = 2
FINE_PER_DAY = 0.25


class LoanError(Exception):
    """A loan that the shelf's rules do not allow."""


@dataclass
class Loan:
    book: str
    member: str
    due: date
    renewals: int = 0


class Shelf:
    def __init__(self, books):
        self.books = set(books)
        self.loans = {}
        self.waiting = {}

    def loans_of(self, member):
        return [loan for loan in self.loans.values() if loan.member == member]

    def lend(self, book, member, today):
        if book not in self.books:
            raise LoanError(f"{book} is not on this shelf")
        if book in self.loans:
            raise LoanError(f"{book} is already out")
        if len(self.loans_of(member)) >= MAX_LOANS:
            raise LoanError(f"{member} already has {MAX_LOANS} books")
        self.loans[book] = Loan(book, member, today + timedelta(days=LOAN_DAYS))
        return self.loans[book]

    def reserve(self, book, member):
        queue = self.waiting.setdefault(book, [])
        if member not in queue:
            queue.append(member)
        return queue.index(member) + 1

    def renew(self, book, today):
        """Extend a loan by another lending period."""
        loan = self.loans[book]
        if loan.renewals > MAX_RENEWALS:
            raise LoanError(f"{book} cannot be renewed again")
        loan.renewals += 1
        loan.due = today + timedelta(days=LOAN_DAYS)
        return loan

    def fine(self, book, today):
        late = (today - self.loans[book].due).days
        return max(late, 0) * FINE_PER_DAY

    def give_back(self, book, today):
        owed = self.fine(book, today)
        del self.loans[book]
        queue = self.waiting.get(book, [])
        if queue:
            self.lend(book, queue.pop(0), today)
        return owed
