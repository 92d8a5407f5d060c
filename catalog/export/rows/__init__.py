"""What the rows of each kind of export are."""
