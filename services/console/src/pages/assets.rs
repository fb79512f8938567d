//! The style sheets, scripts and icon, which are in the program itself.

use axum::{http::header::CONTENT_TYPE, response::IntoResponse};

use crate::{
    failure::{Failure, Reply},
    visit::Visit,
};

#[derive(rust_embed::Embed)]
#[folder = "assets"]
struct Files;

pub async fn file(visit: Visit) -> Reply {
    let name = visit.fields.raw("name");
    let kind = match name.rsplit_once('.') {
        Some((_, "css")) => "text/css; charset=utf-8",
        Some((_, "js")) => "text/javascript; charset=utf-8",
        _ => "image/svg+xml",
    };
    let file = Files::get(&name).ok_or_else(|| Failure::missing("There is no such file."))?;
    Ok(([(CONTENT_TYPE, kind)], file.data).into_response())
}
