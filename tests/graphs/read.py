"""Reads a graph that relflow has written with the tool that it is meant for.

Prints each fact as a JSON list of its first name, relation, second name, status and first day.
"""

import json
import sys

import duckdb
import networkx
import rdflib


def with_networkx(path):
    graph = networkx.read_graphml(path, force_multigraph=True)
    for a, b, edge in graph.edges(data=True):
        a_name, b_name = graph.nodes[a]["name"], graph.nodes[b]["name"]
        yield a_name, edge["relation"], b_name, edge["status"], edge["from"][:10]


def with_rdflib(path):
    query = """
        SELECT ?a ?relation ?b ?status ?from WHERE {
            ?fact rdf:subject/rdfs:label ?a ; rdf:predicate ?relation ;
                rdf:object/rdfs:label ?b ; relflow:status ?status ; relflow:from ?from .
        }"""
    for a, relation, b, status, start in rdflib.Graph().parse(path).query(query):
        day = start.toPython().date().isoformat()
        yield a, relation.rsplit(":", 1)[1], b, status, day


def with_duckdb(path):
    database = duckdb.connect()
    database.execute("SET TimeZone = 'UTC'")
    columns = """a, relation, b, status, strftime("from"::TIMESTAMPTZ, '%Y-%m-%d')"""
    yield from database.execute(f"SELECT {columns} FROM '{path}'").fetchall()


READERS = {
    "graphml": with_networkx,
    "ttl": with_rdflib,
    "csv": with_duckdb,
    "parquet": with_duckdb,
}

for fact in READERS[sys.argv[1].rsplit(".", 1)[1]](sys.argv[1]):
    print(json.dumps(fact))
