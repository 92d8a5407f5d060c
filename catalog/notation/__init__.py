"""Text to boards, moves and rules, and back."""
