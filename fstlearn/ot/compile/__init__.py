"""A ranking or a set of weights as one exact transducer."""
