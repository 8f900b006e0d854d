version: 1
# Credentials, government ids and payment cards are blocked whatever is listed.
block: []
