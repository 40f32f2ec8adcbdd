"""A deck in the order you choose, for trying one game. Provided: do not edit."""

from card import Card


class StackedDeck:
    """StackedDeck("A-S 10-H") deals the Ace of Spades, then the 10 of Hearts."""

    def __init__(self, faces: str) -> None:
        """Remember the faces, top card first."""
        self._faces = faces.split()

    def draw(self) -> Card:
        """Return the next card, face down. Raise IndexError if there is none."""
        if self.is_empty():
            raise IndexError("cannot draw from an empty deck")
        face = self._faces.pop(0)
        rank = face[:-2]
        return Card(face, int(rank) if rank.isdigit() else 11 if rank == "A" else 10)

    def is_empty(self) -> bool:
        """Return True once every card has been drawn."""
        return not self._faces
