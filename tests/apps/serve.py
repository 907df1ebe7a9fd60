"""Serves the WSGI `application` of the module that is named, on a free loopback port, and prints its address."""

import importlib
import socketserver
import sys
from wsgiref.simple_server import WSGIServer, make_server


def stay_offline(event, _arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"):
        raise OSError("A test application makes no request of its own")


class Server(socketserver.ThreadingMixIn, WSGIServer):
    daemon_threads = True
    request_queue_size = 64


sys.addaudithook(stay_offline)
server = make_server("127.0.0.1", 0, importlib.import_module(sys.argv[1]).application, Server)
print(f"Serving (http://127.0.0.1:{server.server_port}) started", file=sys.stderr, flush=True)
server.serve_forever()
