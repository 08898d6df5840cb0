//! What follows from declaring a query once: its route, its schema and its errors.

use serde_json::Value;

use crate::Place;

#[test]
fn a_route_of_text_sends_what_its_command_writes() {
    let place = Place::new();
    place.ok("demo --store .relflow");
    let server = place.start("[alerts]\nquiet = true");
    for (command, request) in [
        ("export counts", "GET /v1/export?what=counts"),
        ("export labels --json", "GET /v1/export?what=labels&json=true"),
        ("export documents", "GET /v1/export?what=documents"),
        ("digest --kind changed", "GET /v1/digest?kind=changed"),
    ] {
        let written = place.ok(command).out;
        assert!(written.lines().count() > 3, "{command}");
        assert_eq!(server.send(request, "", ""), (200, written), "{request}");
    }
    assert_eq!(server.send("GET /v1/digest?group=none", "", "").0, 404);
}

#[test]
fn a_query_that_reads_a_file_takes_it_as_the_body() {
    let place = Place::new();
    place.ok("demo --store .relflow");
    let labels = include_str!("../../dataflows/demo/labels.csv");
    place.write("labels.csv", labels);
    let server = place.start("[alerts]\nquiet = true");

    let measured = server.json("POST /v1/eval/relations?shots=2", labels)["rows"].take();
    assert_eq!(measured, Value::from(place.json("eval relations labels.csv --shots 2")));
    let drift = server.json("POST /v1/eval/drift", "a,b,changed\nGoogle,YouTube,\n");
    assert_eq!(drift["rows"].as_array().unwrap().len(), 1);
    let classified = server.json("POST /v1/classify", "a,b\nTim Cook,Apple\nGoogle,YouTube\n");
    assert_eq!(classified["rows"][1]["relation"], "acquirer");
    assert_eq!(
        server.send("POST /v1/eval/relations?suggest=true&leave_out=true", "", labels).0,
        400
    );
}

#[test]
fn an_error_has_a_reason_and_only_a_command_gets_advice() {
    let place = Place::filled();
    let server = place.start("");
    for (request, status, code, reason) in [
        ("GET /v1/classify?a=Google&b=YouTube", 404, "not_found", "no_labels"),
        ("GET /v1/classify", 400, "invalid", "missing_parameter"),
        ("GET /v1/clusters?top=many", 400, "invalid", "bad_parameter"),
        ("GET /v1/nothing", 404, "not_found", "unknown_route"),
        ("DELETE /v1/status", 405, "invalid", "wrong_method"),
    ] {
        let (answered, body) = server.send(request, "", "");
        let error = serde_json::from_str::<Value>(&body).unwrap()["error"].take();
        assert_eq!(
            (answered, &error["code"], &error["reason"]),
            (status, &code.into(), &reason.into())
        );
        assert!(!body.contains("relflow ") && !body.contains("--"), "{body}");
    }
    place.fails("classify Google YouTube", 1, "`relflow label A B RELATION`");
}

#[test]
fn the_description_has_the_keys_that_answers_have() {
    let place = Place::filled();
    let server = place.start("");
    let description = server.json("GET /openapi.json", "");
    let schemas = &description["components"]["schemas"];
    let explanation = server.json("GET /v1/explain?a=Google&b=YouTube", "");
    for (name, row) in
        [("Status", &server.json("GET /v1/status", "")), ("Sentence", &explanation["sentences"][0])]
    {
        for key in row.as_object().unwrap().keys() {
            assert!(schemas[name]["properties"][key]["description"].is_string(), "{name}.{key}");
        }
    }
    for reference in description.to_string().split("#/components/schemas/").skip(1) {
        let name = reference.split('"').next().unwrap();
        assert!(schemas[name].is_object(), "{name}");
    }
}

#[test]
fn what_the_engine_does_is_told_only_on_request() {
    let place = Place::filled();
    assert_eq!(place.ok("refit").err, "");
    assert!(place.ok("refit -v").err.contains("relflow::engine::leader] refitted"));
    let output =
        place.command("refit").env("RELFLOW_LOG", "relflow::engine::saver=debug").output().unwrap();
    let told = String::from_utf8(output.stderr).unwrap();
    assert!(told.contains("saved the checkpoint") && !told.contains("refitted"), "{told}");
}
