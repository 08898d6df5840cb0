"""A door with TLS and SASL PLAIN before librdkafka's mock cluster, which has neither."""

import socket
import socketserver
import ssl
import struct
import subprocess
import threading

API_VERSIONS, HANDSHAKE, AUTHENTICATE = 18, 17, 36
AUTHENTICATION_FAILED = 58


def receive(stream):
    size = stream.read(4)
    return stream.read(struct.unpack(">i", size)[0]) if size else None


def framed(message):
    return struct.pack(">i", len(message)) + message


def with_sasl(answer, version):
    """Adds the two requests of SASL to those that an answer to ApiVersions lists."""
    if answer[4:6] != b"\0\0":
        return answer
    if version >= 3:
        added = struct.pack(">hhhxhhhx", HANDSHAKE, 0, 1, AUTHENTICATE, 0, 0)
        return answer[:6] + bytes([answer[6] + 2]) + added + answer[7:]
    (count,) = struct.unpack(">i", answer[6:10])
    return (
        answer[:6]
        + struct.pack(">ihhhhhh", count + 2, HANDSHAKE, 0, 1, AUTHENTICATE, 0, 0)
        + answer[10:]
    )


class Visit(socketserver.BaseRequestHandler):
    def handle(self):
        try:
            with (
                self.server.tls.wrap_socket(self.request, server_side=True) as client,
                socket.create_connection(self.server.broker) as broker,
            ):
                self.relay(client, broker)
        except OSError:
            pass

    def relay(self, client, broker):
        requests, answers = client.makefile("rb"), broker.makefile("rb")
        ports = [
            b"127.0.0.1" + struct.pack(">i", port)
            for _, port in (self.server.broker, self.server.server_address)
        ]
        is_signed_in = False
        while request := receive(requests):
            kind, version = struct.unpack(">hh", request[:4])
            if kind == HANDSHAKE:
                answer = request[4:8] + struct.pack(">hih", 0, 1, 5) + b"PLAIN"
            elif kind == AUTHENTICATE:
                is_signed_in = request.endswith(b"\0analyst\0sesame")
                answer = request[4:8] + struct.pack(
                    ">hhi", 0 if is_signed_in else AUTHENTICATION_FAILED, -1, 0
                )
            elif kind == API_VERSIONS or is_signed_in:
                broker.sendall(framed(request))
                if not (answer := receive(answers)):
                    return
                # The client must go on coming through this door.
                answer = answer.replace(*ports)
                answer = with_sasl(answer, version) if kind == API_VERSIONS else answer
            else:
                return
            client.sendall(framed(answer))


def open_gate(broker):
    """Serves on a free port, with the certificate ca.pem in the current folder."""
    words = "req -x509 -newkey rsa:2048 -nodes -subj /CN=gate -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out ca.pem"
    subprocess.run(["openssl", *words.split()], check=True, capture_output=True)
    server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Visit)
    server.daemon_threads = True
    server.broker = broker
    server.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    server.tls.load_cert_chain("ca.pem", "key.pem")
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server
