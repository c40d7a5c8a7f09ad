"""An erased customer's id leaves the audit log, whatever put it there."""

from unittest.mock import Mock

from agent.privacy.account import ACTIONS_ON_A_PERSON
from feida.audited_commands import ACTIONS
from feida.wiring import WEB_CLIENT
from gateway.api import operations_of
from gateway.http_app import build_app


def test_every_audited_action_that_names_a_person_is_listed():
    routes = {
        each.name
        for each in operations_of(build_app(Mock(), WEB_CLIENT))
        if each.is_audited and each.path.startswith(("/api/users", "/api/customers"))
    }
    commands = {action for name, action in ACTIONS.items() if name.startswith("user ")}
    naming_nobody = {"erase_customer", "make_admin_link"}
    assert (routes | commands) - naming_nobody == {*ACTIONS_ON_A_PERSON}
