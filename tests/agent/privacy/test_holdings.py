"""Every table is accounted for."""

import pkgutil
from importlib import import_module

import storage
from agent.privacy.holdings import ERASED_BY_STEPS, EXEMPT, NAMING, NAMING_IN_OTHERS
from storage.tables import metadata


def test_a_table_is_erased_or_listed_as_exempt():
    """Add a new one to agent/privacy/holdings.py, and plant a word in it in test_erasing.py."""
    for module in pkgutil.iter_modules(storage.__path__, "storage."):
        if module.name.endswith("tables"):
            import_module(module.name)
    erased = {column.table.name for column in NAMING | NAMING_IN_OTHERS} | set(ERASED_BY_STEPS)
    assert erased | set(EXEMPT) == set(metadata.tables)
    assert not erased & set(EXEMPT)
    about_people = ("user", "customer", "voter", "owner", "author", "teacher", "person", "contact")
    columns = (column for name in EXEMPT for column in metadata.tables[name].columns)
    assert [str(column) for column in columns if column.name.startswith(about_people)] == []
