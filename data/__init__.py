"""Sample inputs. This file only makes the folder importable."""
