"""The methods that follow from the engine's declarations, on its own engine and on a server."""

import inspect
import socket

import pytest

import relflow
from conftest import NEWS


@pytest.fixture(params=["open", "connect"])
def store(request, start):
    opened = (
        relflow.open() if request.param == "open" else relflow.connect(start("")[1])
    )
    with opened:
        opened.ingest(NEWS, discover=True)
        opened.label(starters="acquirer")
        yield opened


def buyers(store, **filters):
    return sorted(fact["a"] for fact in store.facts(**filters))


def test_verdicts_are_given_all_or_none_and_taken_back(store):
    ids = [fact["id"] for fact in store.facts(name=["Adobe", "Google"])]
    with pytest.raises(relflow.NotFoundError):
        store.reject_facts([*ids, "000000000000"])
    assert [fact["verdict"] for fact in store.reject_facts(ids)] == ["rejected"] * 2
    assert buyers(store, verdict="rejected") == ["Adobe", "Google"]
    store.clear_facts(ids)
    assert store.confirm_fact(ids[0])["verdict"] == "confirmed"
    assert buyers(store) == ["Adobe", "Google", "Microsoft"]


def test_names_are_corrected(store):
    store.merge_names("Adobe", ["Microsoft"])
    assert buyers(store) == ["Adobe", "Adobe", "Google"]
    assert len(store.corrections()) == 1
    store.merge_names("Adobe", "Microsoft", undo=True)
    assert buyers(store) == ["Adobe", "Google", "Microsoft"]
    store.set_name_type("Skype", "place")
    assert store.names("Skype")[0]["type"] == "place"


def test_relations_are_changed(store):
    store.rename_relation("acquirer", "buyer")
    assert [row["relation"] for row in store.relations()] == ["buyer"]
    store.remove_relations("buyer")
    assert buyers(store) == []
    store.remove_relations("buyer", undo=True)
    assert len(store.facts(relation="buyer")) == 3


def test_a_forgotten_document_is_in_no_digest(store):
    assert "Skype" in store.digest(since="2011-05-01", until="2011-05-31")
    assert store.forget("3")["changed"] == 1
    assert "Skype" not in store.digest(since="2005-01-01", until="2011-05-31")
    assert "<html" in store.digest(since="2005-01-01", html=True)


def test_a_method_has_its_signature_and_its_help():
    method = relflow.Store.merge_names
    assert str(inspect.signature(method)) == "(self, /, keep, other, undo=None)"
    assert "keep: The name that answers use." in method.__doc__


def test_its_own_engine_is_called_without_a_socket(monkeypatch):
    monkeypatch.setattr(socket, "create_connection", None)
    with relflow.open() as store:
        store.ingest(NEWS)
        store.label(starters="acquirer")
        assert len(store.facts()) == 3
        assert list(store.changes(timeout=0)) == []
