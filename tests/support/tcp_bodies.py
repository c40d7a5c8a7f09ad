"""The mobile apps' requests, and their replies reshaped like the WebSocket's."""

import struct

from protocol import wire_pb2 as pb
from tests.support.client_base import chat_type, local_ids

# Not taken from the server's own table, so that a wrong number there is noticed.
_NAMES_FROM_9 = (
    "US FAR UPUI FRN FRUS FRP FHR FP MN MS MP FN GC GPGI GPGM GAM GKM GQ GMI MMI GQNUT MR RMN LRM "
    "GD GMURL FALS MRN MRP MRR MDR SAI UG UP UN ASR"
)
SUBS = {name: number for number, name in enumerate(_NAMES_FROM_9.split(), 9)}


def chat(target):
    return pb.Conversation(type=chat_type(target), target=target, line=0)


def parse(shape, data):
    parsed = shape.FromString(data)
    assert parsed.IsInitialized(), "Java refuses a body that lacks a required field"
    return parsed


def _ids(*wanted):
    return pb.PullUserRequest(request=[pb.UserRequest(uid=uid) for uid in wanted])


def _members(user_ids):
    # Each claims to be the owner, which the server must not believe.
    return [pb.GroupMember(memberId=user_id, type=2) for user_id in user_ids]


BODIES = {
    "MS": lambda target, text="", type=1, tos=(), data="", flag=0: pb.Message(
        conversation=chat(target),
        from_user="forged",
        server_timestamp=1,
        to=tos,
        local_message_id=next(local_ids),
        content=pb.MessageContent(
            type=type, searchable_content=text, content=data, persist_flag=flag
        ),
    ),
    "LRM": lambda target, before=0, count=20: pb.LoadRemoteMessages(
        conversation=chat(target), before_uid=before, count=count
    ),
    "MR": lambda message_id: pb.INT64Buf(id=message_id),
    "UPUI": _ids,
    "US": lambda keyword, page=0: pb.SearchUserRequest(keyword=keyword, fuzzy=1, page=page),
    "MMI": lambda field, value: pb.ModifyMyInfoRequest(entry=[{"type": field, "value": value}]),
    "FP": lambda: pb.Version(version=0),
    "FAR": lambda user_id, reason="": pb.AddFriendRequest(target_uid=user_id, reason=reason),
    "FRP": lambda version=-1000: pb.Version(version=version),
    "FRUS": lambda through: pb.Version(version=through),
    "FHR": lambda user_id, status=0: pb.HandleFriendRequest(target_uid=user_id, status=status),
    "FALS": lambda user_id, alias: pb.AddFriendRequest(target_uid=user_id, reason=alias),
    "GC": lambda name, *user_ids, type=0: pb.CreateGroupRequest(
        group=pb.Group(
            group_info=pb.GroupInfo(name=name, owner="forged", type=type),
            members=_members(user_ids),
        )
    ),
    "GPGI": _ids,
    "GPGM": lambda group, head=0: pb.PullGroupMemberRequest(target=group, head=head),
    "GAM": lambda group, *ids: pb.AddGroupMemberRequest(group_id=group, added_member=_members(ids)),
    "GKM": lambda group, *ids: pb.RemoveGroupMemberRequest(group_id=group, removed_member=ids),
    "GMI": lambda group, field, value: pb.ModifyGroupInfoRequest(
        group_id=group, type=field, value=value
    ),
    "GQ": lambda group: pb.QuitGroupRequest(group_id=group),
    "GD": lambda group: pb.DismissGroupRequest(group_id=group),
    "MDR": lambda target, date: pb.DeliveryReport(target=target, date=date, uid="forged"),
    "MRR": lambda target, date, *tos: pb.ReadReport(
        type=chat_type(target), target=target, date=date, tos=tos, uid="forged"
    ),
    "MRP": lambda since=0: pb.PullMessageReportRequest(id=since, type=0),
    "UG": lambda version=0: pb.Version(version=version),
    "UP": lambda scope, key, value: pb.ModifyUserSettingReq(scope=scope, key=key, value=value),
    "GMURL": lambda media_type, key: pb.GetMinioUploadUrlRequest(type=media_type, key=key),
    "GQNUT": lambda: b"\x01",
    "ASR": lambda message_id: pb.INT64Buf(id=message_id),
}

# For each reply: its message, the field that holds its list, and keys that the web names otherwise.
_LISTS = {
    "US": (pb.SearchUserResult, "entry", {}),
    "FP": (pb.GetFriendsResult, "entry", {"uid": "friendUid"}),
    "FRP": (pb.GetFriendRequestResult, "entry", {"fromUid": "from", "updateDt": "timestamp"}),
    "GPGI": (pb.PullGroupInfoResult, "info", {"targetId": "target"}),
    "GPGM": (pb.PullGroupMemberResult, "member", {}),
    "MRP": (pb.PullMessageReportResult, "report", {}),
    "UG": (pb.GetUserSettingResult, "entry", {}),
}


def read_reply(sub, data):
    if sub in _LISTS:
        shape, field, renamed = _LISTS[sub]
        return [_as_dict(entry, renamed) for entry in getattr(parse(shape, data), field)]
    match sub:
        case "MS":
            return struct.unpack(">qq", data)[0]
        case "GC":
            return data.decode()
        case "UPUI":
            results = parse(pb.PullUserResult, data).result
            return [_as_dict(result.user, {}) | {"code": result.code} for result in results]
        case "GMURL":
            return _as_dict(parse(pb.GetMinioUploadUrlResult, data), {})
    assert data == b""
    return {"code": 200}


def _as_dict(message, renamed):
    return {
        renamed.get(field.camelcase_name, field.camelcase_name): getattr(message, field.name)
        for field in message.DESCRIPTOR.fields
    }
