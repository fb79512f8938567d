//! Logs in JSON or JSON Lines, with an object for each roll at any depth.

use boxman_engine::{Dice, Unreadable};
use serde_json::{Deserializer, Map, Value};

use super::{cell::Cell, headers::die_number};
use crate::{Format, Rolls, Sample};

/// `None` unless the whole text is lists and objects.
pub(super) fn parse(text: &str) -> Option<Vec<Value>> {
    let values = Deserializer::from_str(text).into_iter::<Value>();
    let values: Option<Vec<_>> =
        values.map(|value| value.ok().filter(|it| it.is_array() || it.is_object())).collect();
    values.filter(|values| !values.is_empty())
}

pub(super) fn no_rolls() -> Unreadable {
    let why = "it is JSON, and no object in it has die1 and die2; name the dice's fields with --columns A,B, or save it as CSV";
    Unreadable(why.into())
}

/// `None` if no object has a die, and none was asked for.
pub(super) fn read(
    values: &[Value],
    format: Option<Format>,
    asked: &[String],
) -> Option<Result<Sample, Unreadable>> {
    let mut throws = Vec::new();
    if matches!(asked.len(), 0 | 2) {
        values.iter().for_each(|value| gather(value, asked, &mut throws));
    }
    if throws.is_empty() {
        return (!asked.is_empty()).then(|| Err(no_rolls()));
    } else if format.is_some_and(|format| format != Format::Faces) {
        return Some(Err(Unreadable(
            "it is JSON with two dice to a roll; leave out --format".into(),
        )));
    }
    let dice = |(number, faces): (usize, [&Value; 2])| {
        let [first, second] = faces.map(|face| Cell::new(0, &face.to_string()).face());
        first.zip(second).map(|(first, second)| Dice { first, second }).ok_or_else(|| {
            let [first, second] = faces.map(Value::to_string);
            Unreadable(format!("roll {number} of the JSON: {first:.40} and {second:.40} are not two faces from 1 to 6"))
        })
    };
    let rolls: Result<_, _> = (1..).zip(throws).map(dice).collect();
    Some(rolls.map(|rolls| Sample { rolls: Rolls::Faces(rolls), notes: Vec::new() }))
}

fn gather<'a>(value: &'a Value, asked: &[String], throws: &mut Vec<[&'a Value; 2]>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| gather(item, asked, throws)),
        Value::Object(fields) => match [1, 2].map(|number| die(fields, number, asked)) {
            [None, None] => fields.values().for_each(|field| gather(field, asked, throws)),
            faces => throws.push(faces.map(|face| face.unwrap_or(&Value::Null))),
        },
        _ => {}
    }
}

fn die<'a>(fields: &'a Map<String, Value>, number: u8, asked: &[String]) -> Option<&'a Value> {
    let is_it = |name: &str| match asked.get(usize::from(number - 1)) {
        Some(asked) => name.eq_ignore_ascii_case(asked.trim()),
        None => {
            let name = name.to_lowercase();
            let is_a_die = ["die", "dice", "face"].iter().any(|it| name.contains(it))
                || name == format!("d{number}");
            is_a_die && die_number(&name) == Some(number)
        }
    };
    fields.iter().find(|(name, face)| is_it(name) && !face.is_array()).map(|(_, face)| face)
}
