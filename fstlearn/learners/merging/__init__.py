"""The provable learners, which all start from an onward prefix tree."""
