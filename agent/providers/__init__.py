"""The services that run language models, behind `agent.models.Models`."""
