"""Search by meaning: the encoder, the vectors, and the worker process that holds both."""
