//! How a host's value becomes a struct.

use crate::json::Json;
use captcha_gate::Data;
use serde::Deserialize;
use serde_json::{Value as J, json};

#[derive(Debug, Default, PartialEq, Deserialize)]
struct Sample {
    #[serde(alias = "former")]
    first: u32,
    #[serde(default)]
    second: bool,
    third: Option<Shape>,
    #[serde(default)]
    inner: Vec<Sample>,
}

#[derive(Debug, PartialEq, Deserialize)]
enum Shape {
    #[serde(alias = "Dot")]
    Point,
    Circle(i64),
    Square {
        side: f64,
    },
}

fn read(value: J) -> Result<Sample, String> {
    Json(&value).decode().map_err(|cause| cause.to_string())
}

#[test]
fn an_alias_shifts_no_field_and_no_variant() {
    let expected = Sample { first: 7, second: true, third: Some(Shape::Circle(-2)), inner: Vec::new() };
    for name in ["first", "former"] {
        assert_eq!(read(json!({ name: 7, "second": true, "third": { "Circle": -2 } })).as_ref(), Ok(&expected));
    }
    assert_eq!(read(json!({ "first": 7, "third": "Dot" })).unwrap().third, Some(Shape::Point));
}

#[test]
fn null_is_absent_and_unknown_fields_are_passed_over() {
    assert_eq!(read(json!({ "first": 0, "second": null, "third": null, "later": [1] })), Ok(Sample::default()));
}

#[test]
fn an_error_names_the_field_and_never_quotes_its_value() {
    for (value, error) in [
        (json!("secret"), "it must be an object"),
        (json!({}), "\"first\" is missing"),
        (json!({ "first": "secret" }), "\"first\" must be a number"),
        (json!({ "first": 0.5 }), "\"first\" must be a whole number"),
        (json!({ "first": -1 }), "\"first\" is out of range"),
        (json!({ "first": 1, "former": 1 }), "\"first\" is given under two names"),
        (json!({ "first": 1, "third": "secret" }), "\"third\" must be one of Dot, Point, Circle, Square"),
        (json!({ "first": 1, "inner": [{ "first": 1 }, {}] }), "\"inner.1.first\" is missing"),
        (json!({ "first": 1, "inner": {} }), "\"inner\" must be a list"),
    ] {
        assert_eq!(read(value).unwrap_err(), error);
    }
}

#[test]
fn depth_is_bounded_and_breadth_uses_none_of_it() {
    let nested = |depth| (1..depth).fold(json!({ "first": 0 }), |inner, _| json!({ "first": 0, "inner": [inner] }));
    assert!(read(nested(32)).is_ok());
    assert!(read(nested(33)).unwrap_err().ends_with("is nested too deeply"));
    assert_eq!(read(json!({ "first": 0, "inner": vec![nested(2); 100] })).unwrap().inner.len(), 100);
}
