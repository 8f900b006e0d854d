"""Calls sb-mcp through the official Python client.

Arguments: the mode of connecting, the calls as JSON, then the server's command or its URL.
Prints the names of the tools, then each call's result, as JSON Lines.
"""

import asyncio
import json
import os
import sys

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.oauth import BrowserAuth
from mcp.client.streamable_http import streamable_http_client


async def browse(url: str) -> None:
    """Stands in for a browser whose user is signed in at the provider."""
    async with httpx2.AsyncClient(follow_redirects=True) as browser:
        await browser.get(url)


async def main() -> None:
    mode, calls, command, *args = sys.argv[1:]
    if command.startswith("http"):
        http = httpx2.AsyncClient(auth=BrowserAuth("python", open_url=browse), timeout=30)
        server = streamable_http_client(command, http_client=http)
    else:
        server = StdioServerParameters(command=command, args=args, env=dict(os.environ))
    async with Client(server, mode=mode) as client:
        print(json.dumps([tool.name for tool in (await client.list_tools()).tools]))
        for name, arguments in json.loads(calls):
            result = await client.call_tool(name, arguments)
            print(result.model_dump_json(by_alias=True))


asyncio.run(main())
