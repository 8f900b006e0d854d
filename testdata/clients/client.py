"""Calls sb-mcp through the official Python client.

Arguments: the mode of connecting, the calls as JSON, then the server's command.
Prints the names of the tools, then each call's result, as JSON Lines.
"""

import asyncio
import json
import os
import sys

from mcp import Client, StdioServerParameters


async def main() -> None:
    mode, calls, command, *args = sys.argv[1:]
    server = StdioServerParameters(command=command, args=args, env=dict(os.environ))
    async with Client(server, mode=mode) as client:
        print(json.dumps([tool.name for tool in (await client.list_tools()).tools]))
        for name, arguments in json.loads(calls):
            result = await client.call_tool(name, arguments)
            print(result.model_dump_json(by_alias=True))


asyncio.run(main())
