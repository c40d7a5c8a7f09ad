from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ConnectAckPayload(_message.Message):
    __slots__ = ("msg_head", "friend_head", "friend_rq_head", "setting_head", "node_addr", "node_port", "server_time")
    MSG_HEAD_FIELD_NUMBER: _ClassVar[int]
    FRIEND_HEAD_FIELD_NUMBER: _ClassVar[int]
    FRIEND_RQ_HEAD_FIELD_NUMBER: _ClassVar[int]
    SETTING_HEAD_FIELD_NUMBER: _ClassVar[int]
    NODE_ADDR_FIELD_NUMBER: _ClassVar[int]
    NODE_PORT_FIELD_NUMBER: _ClassVar[int]
    SERVER_TIME_FIELD_NUMBER: _ClassVar[int]
    msg_head: int
    friend_head: int
    friend_rq_head: int
    setting_head: int
    node_addr: str
    node_port: int
    server_time: int
    def __init__(self, msg_head: _Optional[int] = ..., friend_head: _Optional[int] = ..., friend_rq_head: _Optional[int] = ..., setting_head: _Optional[int] = ..., node_addr: _Optional[str] = ..., node_port: _Optional[int] = ..., server_time: _Optional[int] = ...) -> None: ...

class Version(_message.Message):
    __slots__ = ("version",)
    VERSION_FIELD_NUMBER: _ClassVar[int]
    version: int
    def __init__(self, version: _Optional[int] = ...) -> None: ...

class INT64Buf(_message.Message):
    __slots__ = ("id",)
    ID_FIELD_NUMBER: _ClassVar[int]
    id: int
    def __init__(self, id: _Optional[int] = ...) -> None: ...

class Conversation(_message.Message):
    __slots__ = ("type", "target", "line")
    TYPE_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    LINE_FIELD_NUMBER: _ClassVar[int]
    type: int
    target: str
    line: int
    def __init__(self, type: _Optional[int] = ..., target: _Optional[str] = ..., line: _Optional[int] = ...) -> None: ...

class MessageContent(_message.Message):
    __slots__ = ("type", "searchable_content", "push_content", "content", "data", "mediaType", "remoteMediaUrl", "persist_flag", "expire_duration", "mentioned_type", "mentioned_target")
    TYPE_FIELD_NUMBER: _ClassVar[int]
    SEARCHABLE_CONTENT_FIELD_NUMBER: _ClassVar[int]
    PUSH_CONTENT_FIELD_NUMBER: _ClassVar[int]
    CONTENT_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    MEDIATYPE_FIELD_NUMBER: _ClassVar[int]
    REMOTEMEDIAURL_FIELD_NUMBER: _ClassVar[int]
    PERSIST_FLAG_FIELD_NUMBER: _ClassVar[int]
    EXPIRE_DURATION_FIELD_NUMBER: _ClassVar[int]
    MENTIONED_TYPE_FIELD_NUMBER: _ClassVar[int]
    MENTIONED_TARGET_FIELD_NUMBER: _ClassVar[int]
    type: int
    searchable_content: str
    push_content: str
    content: str
    data: bytes
    mediaType: int
    remoteMediaUrl: str
    persist_flag: int
    expire_duration: int
    mentioned_type: int
    mentioned_target: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, type: _Optional[int] = ..., searchable_content: _Optional[str] = ..., push_content: _Optional[str] = ..., content: _Optional[str] = ..., data: _Optional[bytes] = ..., mediaType: _Optional[int] = ..., remoteMediaUrl: _Optional[str] = ..., persist_flag: _Optional[int] = ..., expire_duration: _Optional[int] = ..., mentioned_type: _Optional[int] = ..., mentioned_target: _Optional[_Iterable[str]] = ...) -> None: ...

class Message(_message.Message):
    __slots__ = ("conversation", "from_user", "content", "message_id", "server_timestamp", "to_user", "to", "local_message_id")
    CONVERSATION_FIELD_NUMBER: _ClassVar[int]
    FROM_USER_FIELD_NUMBER: _ClassVar[int]
    CONTENT_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_ID_FIELD_NUMBER: _ClassVar[int]
    SERVER_TIMESTAMP_FIELD_NUMBER: _ClassVar[int]
    TO_USER_FIELD_NUMBER: _ClassVar[int]
    TO_FIELD_NUMBER: _ClassVar[int]
    LOCAL_MESSAGE_ID_FIELD_NUMBER: _ClassVar[int]
    conversation: Conversation
    from_user: str
    content: MessageContent
    message_id: int
    server_timestamp: int
    to_user: str
    to: _containers.RepeatedScalarFieldContainer[str]
    local_message_id: int
    def __init__(self, conversation: _Optional[_Union[Conversation, _Mapping]] = ..., from_user: _Optional[str] = ..., content: _Optional[_Union[MessageContent, _Mapping]] = ..., message_id: _Optional[int] = ..., server_timestamp: _Optional[int] = ..., to_user: _Optional[str] = ..., to: _Optional[_Iterable[str]] = ..., local_message_id: _Optional[int] = ...) -> None: ...

class NotifyMessage(_message.Message):
    __slots__ = ("type", "head", "target")
    TYPE_FIELD_NUMBER: _ClassVar[int]
    HEAD_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    type: int
    head: int
    target: str
    def __init__(self, type: _Optional[int] = ..., head: _Optional[int] = ..., target: _Optional[str] = ...) -> None: ...

class PullMessageRequest(_message.Message):
    __slots__ = ("id", "type", "delay")
    ID_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    DELAY_FIELD_NUMBER: _ClassVar[int]
    id: int
    type: int
    delay: int
    def __init__(self, id: _Optional[int] = ..., type: _Optional[int] = ..., delay: _Optional[int] = ...) -> None: ...

class PullMessageResult(_message.Message):
    __slots__ = ("message", "current", "head", "gap")
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    CURRENT_FIELD_NUMBER: _ClassVar[int]
    HEAD_FIELD_NUMBER: _ClassVar[int]
    GAP_FIELD_NUMBER: _ClassVar[int]
    message: _containers.RepeatedCompositeFieldContainer[Message]
    current: int
    head: int
    gap: _containers.RepeatedCompositeFieldContainer[ConversationGap]
    def __init__(self, message: _Optional[_Iterable[_Union[Message, _Mapping]]] = ..., current: _Optional[int] = ..., head: _Optional[int] = ..., gap: _Optional[_Iterable[_Union[ConversationGap, _Mapping]]] = ...) -> None: ...

class ConversationGap(_message.Message):
    __slots__ = ("conversation", "before_uid")
    CONVERSATION_FIELD_NUMBER: _ClassVar[int]
    BEFORE_UID_FIELD_NUMBER: _ClassVar[int]
    conversation: Conversation
    before_uid: int
    def __init__(self, conversation: _Optional[_Union[Conversation, _Mapping]] = ..., before_uid: _Optional[int] = ...) -> None: ...

class LoadRemoteMessages(_message.Message):
    __slots__ = ("conversation", "before_uid", "count")
    CONVERSATION_FIELD_NUMBER: _ClassVar[int]
    BEFORE_UID_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    conversation: Conversation
    before_uid: int
    count: int
    def __init__(self, conversation: _Optional[_Union[Conversation, _Mapping]] = ..., before_uid: _Optional[int] = ..., count: _Optional[int] = ...) -> None: ...

class NotifyRecallMessage(_message.Message):
    __slots__ = ("id", "from_user")
    ID_FIELD_NUMBER: _ClassVar[int]
    FROM_USER_FIELD_NUMBER: _ClassVar[int]
    id: int
    from_user: str
    def __init__(self, id: _Optional[int] = ..., from_user: _Optional[str] = ...) -> None: ...

class User(_message.Message):
    __slots__ = ("uid", "name", "display_name", "portrait", "mobile", "email", "address", "company", "extra", "update_dt", "gender", "social", "type")
    UID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    DISPLAY_NAME_FIELD_NUMBER: _ClassVar[int]
    PORTRAIT_FIELD_NUMBER: _ClassVar[int]
    MOBILE_FIELD_NUMBER: _ClassVar[int]
    EMAIL_FIELD_NUMBER: _ClassVar[int]
    ADDRESS_FIELD_NUMBER: _ClassVar[int]
    COMPANY_FIELD_NUMBER: _ClassVar[int]
    EXTRA_FIELD_NUMBER: _ClassVar[int]
    UPDATE_DT_FIELD_NUMBER: _ClassVar[int]
    GENDER_FIELD_NUMBER: _ClassVar[int]
    SOCIAL_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    uid: str
    name: str
    display_name: str
    portrait: str
    mobile: str
    email: str
    address: str
    company: str
    extra: str
    update_dt: int
    gender: int
    social: str
    type: int
    def __init__(self, uid: _Optional[str] = ..., name: _Optional[str] = ..., display_name: _Optional[str] = ..., portrait: _Optional[str] = ..., mobile: _Optional[str] = ..., email: _Optional[str] = ..., address: _Optional[str] = ..., company: _Optional[str] = ..., extra: _Optional[str] = ..., update_dt: _Optional[int] = ..., gender: _Optional[int] = ..., social: _Optional[str] = ..., type: _Optional[int] = ...) -> None: ...

class UserRequest(_message.Message):
    __slots__ = ("uid", "update_dt")
    UID_FIELD_NUMBER: _ClassVar[int]
    UPDATE_DT_FIELD_NUMBER: _ClassVar[int]
    uid: str
    update_dt: int
    def __init__(self, uid: _Optional[str] = ..., update_dt: _Optional[int] = ...) -> None: ...

class PullUserRequest(_message.Message):
    __slots__ = ("request",)
    REQUEST_FIELD_NUMBER: _ClassVar[int]
    request: _containers.RepeatedCompositeFieldContainer[UserRequest]
    def __init__(self, request: _Optional[_Iterable[_Union[UserRequest, _Mapping]]] = ...) -> None: ...

class UserResult(_message.Message):
    __slots__ = ("user", "code")
    USER_FIELD_NUMBER: _ClassVar[int]
    CODE_FIELD_NUMBER: _ClassVar[int]
    user: User
    code: int
    def __init__(self, user: _Optional[_Union[User, _Mapping]] = ..., code: _Optional[int] = ...) -> None: ...

class PullUserResult(_message.Message):
    __slots__ = ("result",)
    RESULT_FIELD_NUMBER: _ClassVar[int]
    result: _containers.RepeatedCompositeFieldContainer[UserResult]
    def __init__(self, result: _Optional[_Iterable[_Union[UserResult, _Mapping]]] = ...) -> None: ...

class SearchUserRequest(_message.Message):
    __slots__ = ("keyword", "fuzzy", "page")
    KEYWORD_FIELD_NUMBER: _ClassVar[int]
    FUZZY_FIELD_NUMBER: _ClassVar[int]
    PAGE_FIELD_NUMBER: _ClassVar[int]
    keyword: str
    fuzzy: int
    page: int
    def __init__(self, keyword: _Optional[str] = ..., fuzzy: _Optional[int] = ..., page: _Optional[int] = ...) -> None: ...

class SearchUserResult(_message.Message):
    __slots__ = ("entry",)
    ENTRY_FIELD_NUMBER: _ClassVar[int]
    entry: _containers.RepeatedCompositeFieldContainer[User]
    def __init__(self, entry: _Optional[_Iterable[_Union[User, _Mapping]]] = ...) -> None: ...

class InfoEntry(_message.Message):
    __slots__ = ("type", "value")
    TYPE_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    type: int
    value: str
    def __init__(self, type: _Optional[int] = ..., value: _Optional[str] = ...) -> None: ...

class ModifyMyInfoRequest(_message.Message):
    __slots__ = ("entry",)
    ENTRY_FIELD_NUMBER: _ClassVar[int]
    entry: _containers.RepeatedCompositeFieldContainer[InfoEntry]
    def __init__(self, entry: _Optional[_Iterable[_Union[InfoEntry, _Mapping]]] = ...) -> None: ...

class AddFriendRequest(_message.Message):
    __slots__ = ("target_uid", "reason")
    TARGET_UID_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    target_uid: str
    reason: str
    def __init__(self, target_uid: _Optional[str] = ..., reason: _Optional[str] = ...) -> None: ...

class HandleFriendRequest(_message.Message):
    __slots__ = ("target_uid", "status")
    TARGET_UID_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    target_uid: str
    status: int
    def __init__(self, target_uid: _Optional[str] = ..., status: _Optional[int] = ...) -> None: ...

class FriendRequest(_message.Message):
    __slots__ = ("from_uid", "to_uid", "reason", "status", "update_dt", "from_read_status", "to_read_status")
    FROM_UID_FIELD_NUMBER: _ClassVar[int]
    TO_UID_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    UPDATE_DT_FIELD_NUMBER: _ClassVar[int]
    FROM_READ_STATUS_FIELD_NUMBER: _ClassVar[int]
    TO_READ_STATUS_FIELD_NUMBER: _ClassVar[int]
    from_uid: str
    to_uid: str
    reason: str
    status: int
    update_dt: int
    from_read_status: bool
    to_read_status: bool
    def __init__(self, from_uid: _Optional[str] = ..., to_uid: _Optional[str] = ..., reason: _Optional[str] = ..., status: _Optional[int] = ..., update_dt: _Optional[int] = ..., from_read_status: _Optional[bool] = ..., to_read_status: _Optional[bool] = ...) -> None: ...

class GetFriendRequestResult(_message.Message):
    __slots__ = ("entry",)
    ENTRY_FIELD_NUMBER: _ClassVar[int]
    entry: _containers.RepeatedCompositeFieldContainer[FriendRequest]
    def __init__(self, entry: _Optional[_Iterable[_Union[FriendRequest, _Mapping]]] = ...) -> None: ...

class Friend(_message.Message):
    __slots__ = ("uid", "state", "update_dt", "alias")
    UID_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    UPDATE_DT_FIELD_NUMBER: _ClassVar[int]
    ALIAS_FIELD_NUMBER: _ClassVar[int]
    uid: str
    state: int
    update_dt: int
    alias: str
    def __init__(self, uid: _Optional[str] = ..., state: _Optional[int] = ..., update_dt: _Optional[int] = ..., alias: _Optional[str] = ...) -> None: ...

class GetFriendsResult(_message.Message):
    __slots__ = ("entry",)
    ENTRY_FIELD_NUMBER: _ClassVar[int]
    entry: _containers.RepeatedCompositeFieldContainer[Friend]
    def __init__(self, entry: _Optional[_Iterable[_Union[Friend, _Mapping]]] = ...) -> None: ...

class GroupInfo(_message.Message):
    __slots__ = ("target_id", "name", "portrait", "owner", "type", "member_count", "extra", "update_dt", "member_update_dt")
    TARGET_ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    PORTRAIT_FIELD_NUMBER: _ClassVar[int]
    OWNER_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    MEMBER_COUNT_FIELD_NUMBER: _ClassVar[int]
    EXTRA_FIELD_NUMBER: _ClassVar[int]
    UPDATE_DT_FIELD_NUMBER: _ClassVar[int]
    MEMBER_UPDATE_DT_FIELD_NUMBER: _ClassVar[int]
    target_id: str
    name: str
    portrait: str
    owner: str
    type: int
    member_count: int
    extra: str
    update_dt: int
    member_update_dt: int
    def __init__(self, target_id: _Optional[str] = ..., name: _Optional[str] = ..., portrait: _Optional[str] = ..., owner: _Optional[str] = ..., type: _Optional[int] = ..., member_count: _Optional[int] = ..., extra: _Optional[str] = ..., update_dt: _Optional[int] = ..., member_update_dt: _Optional[int] = ...) -> None: ...

class GroupMember(_message.Message):
    __slots__ = ("memberId", "alias", "type", "update_dt")
    MEMBERID_FIELD_NUMBER: _ClassVar[int]
    ALIAS_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    UPDATE_DT_FIELD_NUMBER: _ClassVar[int]
    memberId: str
    alias: str
    type: int
    update_dt: int
    def __init__(self, memberId: _Optional[str] = ..., alias: _Optional[str] = ..., type: _Optional[int] = ..., update_dt: _Optional[int] = ...) -> None: ...

class Group(_message.Message):
    __slots__ = ("group_info", "members")
    GROUP_INFO_FIELD_NUMBER: _ClassVar[int]
    MEMBERS_FIELD_NUMBER: _ClassVar[int]
    group_info: GroupInfo
    members: _containers.RepeatedCompositeFieldContainer[GroupMember]
    def __init__(self, group_info: _Optional[_Union[GroupInfo, _Mapping]] = ..., members: _Optional[_Iterable[_Union[GroupMember, _Mapping]]] = ...) -> None: ...

class CreateGroupRequest(_message.Message):
    __slots__ = ("group", "to_line", "notify_content")
    GROUP_FIELD_NUMBER: _ClassVar[int]
    TO_LINE_FIELD_NUMBER: _ClassVar[int]
    NOTIFY_CONTENT_FIELD_NUMBER: _ClassVar[int]
    group: Group
    to_line: _containers.RepeatedScalarFieldContainer[int]
    notify_content: MessageContent
    def __init__(self, group: _Optional[_Union[Group, _Mapping]] = ..., to_line: _Optional[_Iterable[int]] = ..., notify_content: _Optional[_Union[MessageContent, _Mapping]] = ...) -> None: ...

class AddGroupMemberRequest(_message.Message):
    __slots__ = ("group_id", "added_member", "to_line", "notify_content")
    GROUP_ID_FIELD_NUMBER: _ClassVar[int]
    ADDED_MEMBER_FIELD_NUMBER: _ClassVar[int]
    TO_LINE_FIELD_NUMBER: _ClassVar[int]
    NOTIFY_CONTENT_FIELD_NUMBER: _ClassVar[int]
    group_id: str
    added_member: _containers.RepeatedCompositeFieldContainer[GroupMember]
    to_line: _containers.RepeatedScalarFieldContainer[int]
    notify_content: MessageContent
    def __init__(self, group_id: _Optional[str] = ..., added_member: _Optional[_Iterable[_Union[GroupMember, _Mapping]]] = ..., to_line: _Optional[_Iterable[int]] = ..., notify_content: _Optional[_Union[MessageContent, _Mapping]] = ...) -> None: ...

class RemoveGroupMemberRequest(_message.Message):
    __slots__ = ("group_id", "removed_member", "to_line", "notify_content")
    GROUP_ID_FIELD_NUMBER: _ClassVar[int]
    REMOVED_MEMBER_FIELD_NUMBER: _ClassVar[int]
    TO_LINE_FIELD_NUMBER: _ClassVar[int]
    NOTIFY_CONTENT_FIELD_NUMBER: _ClassVar[int]
    group_id: str
    removed_member: _containers.RepeatedScalarFieldContainer[str]
    to_line: _containers.RepeatedScalarFieldContainer[int]
    notify_content: MessageContent
    def __init__(self, group_id: _Optional[str] = ..., removed_member: _Optional[_Iterable[str]] = ..., to_line: _Optional[_Iterable[int]] = ..., notify_content: _Optional[_Union[MessageContent, _Mapping]] = ...) -> None: ...

class QuitGroupRequest(_message.Message):
    __slots__ = ("group_id", "to_line", "notify_content")
    GROUP_ID_FIELD_NUMBER: _ClassVar[int]
    TO_LINE_FIELD_NUMBER: _ClassVar[int]
    NOTIFY_CONTENT_FIELD_NUMBER: _ClassVar[int]
    group_id: str
    to_line: _containers.RepeatedScalarFieldContainer[int]
    notify_content: MessageContent
    def __init__(self, group_id: _Optional[str] = ..., to_line: _Optional[_Iterable[int]] = ..., notify_content: _Optional[_Union[MessageContent, _Mapping]] = ...) -> None: ...

class DismissGroupRequest(_message.Message):
    __slots__ = ("group_id", "to_line", "notify_content")
    GROUP_ID_FIELD_NUMBER: _ClassVar[int]
    TO_LINE_FIELD_NUMBER: _ClassVar[int]
    NOTIFY_CONTENT_FIELD_NUMBER: _ClassVar[int]
    group_id: str
    to_line: _containers.RepeatedScalarFieldContainer[int]
    notify_content: MessageContent
    def __init__(self, group_id: _Optional[str] = ..., to_line: _Optional[_Iterable[int]] = ..., notify_content: _Optional[_Union[MessageContent, _Mapping]] = ...) -> None: ...

class ModifyGroupInfoRequest(_message.Message):
    __slots__ = ("group_id", "type", "value", "to_line", "notify_content")
    GROUP_ID_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    TO_LINE_FIELD_NUMBER: _ClassVar[int]
    NOTIFY_CONTENT_FIELD_NUMBER: _ClassVar[int]
    group_id: str
    type: int
    value: str
    to_line: _containers.RepeatedScalarFieldContainer[int]
    notify_content: MessageContent
    def __init__(self, group_id: _Optional[str] = ..., type: _Optional[int] = ..., value: _Optional[str] = ..., to_line: _Optional[_Iterable[int]] = ..., notify_content: _Optional[_Union[MessageContent, _Mapping]] = ...) -> None: ...

class PullGroupInfoResult(_message.Message):
    __slots__ = ("info",)
    INFO_FIELD_NUMBER: _ClassVar[int]
    info: _containers.RepeatedCompositeFieldContainer[GroupInfo]
    def __init__(self, info: _Optional[_Iterable[_Union[GroupInfo, _Mapping]]] = ...) -> None: ...

class PullGroupMemberRequest(_message.Message):
    __slots__ = ("target", "head")
    TARGET_FIELD_NUMBER: _ClassVar[int]
    HEAD_FIELD_NUMBER: _ClassVar[int]
    target: str
    head: int
    def __init__(self, target: _Optional[str] = ..., head: _Optional[int] = ...) -> None: ...

class PullGroupMemberResult(_message.Message):
    __slots__ = ("member",)
    MEMBER_FIELD_NUMBER: _ClassVar[int]
    member: _containers.RepeatedCompositeFieldContainer[GroupMember]
    def __init__(self, member: _Optional[_Iterable[_Union[GroupMember, _Mapping]]] = ...) -> None: ...

class GetMinioUploadUrlRequest(_message.Message):
    __slots__ = ("type", "key")
    TYPE_FIELD_NUMBER: _ClassVar[int]
    KEY_FIELD_NUMBER: _ClassVar[int]
    type: int
    key: str
    def __init__(self, type: _Optional[int] = ..., key: _Optional[str] = ...) -> None: ...

class GetMinioUploadUrlResult(_message.Message):
    __slots__ = ("domain", "server", "port", "url")
    DOMAIN_FIELD_NUMBER: _ClassVar[int]
    SERVER_FIELD_NUMBER: _ClassVar[int]
    PORT_FIELD_NUMBER: _ClassVar[int]
    URL_FIELD_NUMBER: _ClassVar[int]
    domain: str
    server: str
    port: int
    url: str
    def __init__(self, domain: _Optional[str] = ..., server: _Optional[str] = ..., port: _Optional[int] = ..., url: _Optional[str] = ...) -> None: ...

class GetUploadTokenResult(_message.Message):
    __slots__ = ("domain", "token", "server", "port")
    DOMAIN_FIELD_NUMBER: _ClassVar[int]
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    SERVER_FIELD_NUMBER: _ClassVar[int]
    PORT_FIELD_NUMBER: _ClassVar[int]
    domain: str
    token: str
    server: str
    port: int
    def __init__(self, domain: _Optional[str] = ..., token: _Optional[str] = ..., server: _Optional[str] = ..., port: _Optional[int] = ...) -> None: ...

class DeliveryReport(_message.Message):
    __slots__ = ("date", "target", "uid", "rid")
    DATE_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    UID_FIELD_NUMBER: _ClassVar[int]
    RID_FIELD_NUMBER: _ClassVar[int]
    date: int
    target: str
    uid: str
    rid: int
    def __init__(self, date: _Optional[int] = ..., target: _Optional[str] = ..., uid: _Optional[str] = ..., rid: _Optional[int] = ...) -> None: ...

class ReadReport(_message.Message):
    __slots__ = ("type", "line", "target", "date", "uid", "rid", "tos")
    TYPE_FIELD_NUMBER: _ClassVar[int]
    LINE_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    DATE_FIELD_NUMBER: _ClassVar[int]
    UID_FIELD_NUMBER: _ClassVar[int]
    RID_FIELD_NUMBER: _ClassVar[int]
    TOS_FIELD_NUMBER: _ClassVar[int]
    type: int
    line: int
    target: str
    date: int
    uid: str
    rid: int
    tos: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, type: _Optional[int] = ..., line: _Optional[int] = ..., target: _Optional[str] = ..., date: _Optional[int] = ..., uid: _Optional[str] = ..., rid: _Optional[int] = ..., tos: _Optional[_Iterable[str]] = ...) -> None: ...

class NotifyMessageReport(_message.Message):
    __slots__ = ("type", "head")
    TYPE_FIELD_NUMBER: _ClassVar[int]
    HEAD_FIELD_NUMBER: _ClassVar[int]
    type: int
    head: int
    def __init__(self, type: _Optional[int] = ..., head: _Optional[int] = ...) -> None: ...

class PullMessageReportRequest(_message.Message):
    __slots__ = ("id", "type")
    ID_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    id: int
    type: int
    def __init__(self, id: _Optional[int] = ..., type: _Optional[int] = ...) -> None: ...

class MessageReport(_message.Message):
    __slots__ = ("report_type", "uid", "date", "target")
    REPORT_TYPE_FIELD_NUMBER: _ClassVar[int]
    UID_FIELD_NUMBER: _ClassVar[int]
    DATE_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    report_type: int
    uid: str
    date: int
    target: str
    def __init__(self, report_type: _Optional[int] = ..., uid: _Optional[str] = ..., date: _Optional[int] = ..., target: _Optional[str] = ...) -> None: ...

class PullMessageReportResult(_message.Message):
    __slots__ = ("report", "current", "head")
    REPORT_FIELD_NUMBER: _ClassVar[int]
    CURRENT_FIELD_NUMBER: _ClassVar[int]
    HEAD_FIELD_NUMBER: _ClassVar[int]
    report: _containers.RepeatedCompositeFieldContainer[MessageReport]
    current: int
    head: int
    def __init__(self, report: _Optional[_Iterable[_Union[MessageReport, _Mapping]]] = ..., current: _Optional[int] = ..., head: _Optional[int] = ...) -> None: ...

class UserSettingEntry(_message.Message):
    __slots__ = ("scope", "key", "value", "update_dt")
    SCOPE_FIELD_NUMBER: _ClassVar[int]
    KEY_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    UPDATE_DT_FIELD_NUMBER: _ClassVar[int]
    scope: int
    key: str
    value: str
    update_dt: int
    def __init__(self, scope: _Optional[int] = ..., key: _Optional[str] = ..., value: _Optional[str] = ..., update_dt: _Optional[int] = ...) -> None: ...

class ModifyUserSettingReq(_message.Message):
    __slots__ = ("scope", "key", "value")
    SCOPE_FIELD_NUMBER: _ClassVar[int]
    KEY_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    scope: int
    key: str
    value: str
    def __init__(self, scope: _Optional[int] = ..., key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...

class GetUserSettingResult(_message.Message):
    __slots__ = ("entry",)
    ENTRY_FIELD_NUMBER: _ClassVar[int]
    entry: _containers.RepeatedCompositeFieldContainer[UserSettingEntry]
    def __init__(self, entry: _Optional[_Iterable[_Union[UserSettingEntry, _Mapping]]] = ...) -> None: ...

class SpeechToTextRequest(_message.Message):
    __slots__ = ("message_uid",)
    MESSAGE_UID_FIELD_NUMBER: _ClassVar[int]
    message_uid: int
    def __init__(self, message_uid: _Optional[int] = ...) -> None: ...

class SpeechToTextResult(_message.Message):
    __slots__ = ("text",)
    TEXT_FIELD_NUMBER: _ClassVar[int]
    text: str
    def __init__(self, text: _Optional[str] = ...) -> None: ...
