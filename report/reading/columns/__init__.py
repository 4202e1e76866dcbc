"""What each column is for, and what its cells mean."""
