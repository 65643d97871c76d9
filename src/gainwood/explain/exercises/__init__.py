"""Homework: `tables` makes a different table for each student, and `folder` keeps a class's."""
