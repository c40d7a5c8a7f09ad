"""The wire formats of both transports, as typed values and codecs. No I/O."""
