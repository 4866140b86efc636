"""A Prometheus exporter on loopback, for the tests of polling. It prints its address.

Usage: exporter.py [CERTIFICATE KEY]
"""

import ssl
import sys
from http.server import HTTPServer

from prometheus_client import Counter, Gauge, Histogram, MetricsHandler

queue = Gauge("queue_bytes", "Queued data", ["queue"])
queue.labels("in").set(1000)
queue.labels('a,"b"').set(24)
requests = Counter("requests", "Requests", ["code"])
latency = Histogram("latency_seconds", "Latency", buckets=[0.1, 1])


class Handler(MetricsHandler):
    def do_GET(self):
        requests.labels("200").inc(3)
        requests.labels("500").inc()
        latency.observe(0.5)
        if self.path.startswith("/openmetrics"):
            self.headers.replace_header("Accept", "application/openmetrics-text")
        super().do_GET()


server = HTTPServer(("127.0.0.1", 0), Handler)
if certificate := sys.argv[1:]:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(*certificate)
    server.socket = context.wrap_socket(server.socket, server_side=True)
print(f"Listening on {'https' if certificate else 'http'}://127.0.0.1:{server.server_port}", file=sys.stderr, flush=True)
server.serve_forever()
