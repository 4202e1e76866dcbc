"""Speed and accuracy measurements. They print figures, and are not tests."""
