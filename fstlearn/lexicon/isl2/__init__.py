"""The provable learner of underlying forms and one local process. learner.py gives the steps."""
