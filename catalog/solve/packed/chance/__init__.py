"""Games of random tokens, solved in whole numbers: whole tables, and one position's sub-board."""
