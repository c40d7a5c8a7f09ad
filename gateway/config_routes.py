"""What the web client needs to know about this server before anyone has a login."""

from aiohttp import web

from agent.bots import ASSISTANT, GUIDE
from gateway.http_json import json_response
from gateway.services import SERVICES

routes = web.RouteTableDef()


@routes.get("/api/public/config")
async def describe_server(request: web.Request) -> web.Response:
    services = request.app[SERVICES]
    agent = services.agent
    is_empty = {bot_id: await library.is_empty() for bot_id, library in agent.libraries.items()}
    bots = [
        {
            "id": bot.id,
            "name": bot.name._asdict(),
            "greeting": bot.greeting._asdict(),
            "empty": is_empty[bot.id],
            "suggestions": {
                "en": [question.en for question in bot.suggestions],
                "zh": [question.zh for question in bot.suggestions],
            },
        }
        for bot in agent.bots.values()
    ]
    return json_response(
        {
            "mode": agent.mode,
            "guests": services.messaging.logins.admits_guests,
            "signUp": services.codes.sign_up,
            "maxUploadBytes": services.media.max_bytes,
            "maxGuestUploadBytes": services.media.max_guest_bytes,
            "defaultBot": GUIDE.id if is_empty[ASSISTANT.id] else ASSISTANT.id,
            "bots": bots,
        }
    )
