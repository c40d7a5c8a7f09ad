"""Makes small files of each format, and reads them without a child process."""

from agent.knowledge.reading import formats
from agent.knowledge.reading.wire import Job


def read_with_notes(name, content, **options):
    data = content if isinstance(content, bytes) else content.encode()
    return formats.read(Job(name, 60, data=data, **options))


def read(name, content, **options):
    return read_with_notes(name, content, **options)[0]
