"""From pictures to the numbers that a classifier sees."""
