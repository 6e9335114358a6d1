"""The digests under which results format 1 stored the jobs of a plugin's methods."""

from ._definition import Definition
from ._shipping import digest_of, revisions


def former_digest(definition: Definition) -> str | None:
    """The definition's digest in format 1, or None if it is the same or its results are not.

    Format 1 hashed the whole plugin for each of its methods, under the plugin's unique module name.
    """
    payload = definition.plugin and definition.plugin.whole_plugin
    if payload is None or revisions(definition, payload.snapshot):
        return None
    versions, _ = payload.snapshot.left_on_disk()
    return digest_of(payload, versions)
