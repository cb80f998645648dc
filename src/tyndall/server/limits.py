"""The most that viewers may ask of a server."""

VIEWERS = 256
"""By default."""
MESSAGE_BYTES = 2048
MESSAGES_PER_SECOND = 60
MESSAGES_AT_ONCE = 300
"""A link that stalls delivers several seconds' messages together."""
PICTURE_PIXELS = 1920 * 1080
PICTURE_SIDE = 4096
LIGHT_BYTES_PER_SECOND = 50_000
"""For a moving viewer. With its burst and the framing, this stays under 0.5 Mbit/s."""
LIGHT_BYTES_AT_ONCE = 48_000
UNREAD_BYTES = 96_000
"""Nothing more is sent to a viewer that is this far behind."""
UNREAD_MESSAGES = 16
UNREAD_SECONDS = 60.0
"""A viewer that reads nothing for this long loses its place."""
