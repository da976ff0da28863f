"""Reading a student's classes out of their saved notebooks, for the last lesson and for marking.

Read in this order: cells, statements, attempts, judge (with borrowing), mine.
"""
