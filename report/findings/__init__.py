"""What a report claims, as small typed values. The templates only put them into words.

A claim that is not worth making is None, or an empty list, and then its sentence is left out.
A finder that compares numbers takes `decimals`, the places to which the report prints a rate,
so that it never claims a difference that the reader cannot see.
"""
