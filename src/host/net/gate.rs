//! What every request passes through: the limits, permission, its trace, and the count of calls.

use std::convert::Infallible;

use axum::{
    body::{Body, HttpBody},
    http::{HeaderValue, Request, Response, StatusCode},
};
use boxman_proto::TraceId;
use http_body_util::BodyExt;
use tonic::{Code, Status};
use tower::ServiceExt;

use super::{connection::Port, seats::Claim};
use crate::install::Caller;

/// With no caller the endpoint is an open one on loopback, where everything is allowed.
pub(super) async fn pass(
    port: &Port,
    caller: Option<Caller>,
    claim: Option<Claim>,
    mut request: Request<Body>,
) -> Result<Response<Body>, Infallible> {
    let seat = if let Some(Caller::Seat(seat)) = &caller { Some(seat) } else { None };
    let places = match port.limits.admit_call(seat) {
        Ok(places) => places,
        Err(refusal) => return Ok(refusal.answer(&request)),
    };
    let path = request.uri().path().to_owned();
    let given = request
        .headers()
        .get(TraceId::HEADER)
        .and_then(|value| TraceId::from_header(value.to_str().ok()?));
    let trace = given.unwrap_or_else(|| TraceId(fastrand::u128(1..)));
    let is_call = path.starts_with("/boxman.v1.");

    let refusal = match (&caller, claim) {
        (Some(caller), _) if !caller.may_call(&path) => {
            Some(Status::permission_denied(format!("{} may not call this", caller.name())))
        }
        (_, Some(claim)) => claim.check().await.err(),
        _ => None,
    };
    let mut response = match refusal {
        Some(refusal) => {
            tracing::warn!(%trace, caller = caller.map(|caller| caller.name()), path, "refused");
            let mut refusal = refusal.into_http();
            *refusal.status_mut() = if is_call { StatusCode::OK } else { StatusCode::FORBIDDEN };
            refusal
        }
        None => {
            if let Some(Caller::Seat(seat)) = caller {
                request.extensions_mut().insert(seat);
            }
            TraceId::scope(Some(trace), port.router.clone().oneshot(request)).await?
        }
    };

    if is_call {
        let code = response
            .headers()
            .get("grpc-status")
            .map_or(Code::Ok, |code| Code::from_bytes(code.as_bytes()));
        tracing::debug!(%trace, path, ?code, "call");
        // A path that no service took is the caller's own text, and must not become a label.
        let method = if matches!(code, Code::Unimplemented | Code::PermissionDenied) {
            String::new()
        } else {
            path
        };
        metrics::counter!("boxman_calls_total", "method" => method, "code" => format!("{code:?}"))
            .increment(1);
        if let Ok(value) = HeaderValue::try_from(trace.header()) {
            response.headers_mut().insert(TraceId::HEADER, value);
        }
    }
    // A stream is open for as long as its body lasts. Wrapping a page's would hide its length.
    if response.body().size_hint().exact().is_some() {
        return Ok(response);
    }
    let hold = move |frame| {
        let _ = &places;
        frame
    };
    Ok(response.map(|body| Body::new(body.map_frame(hold))))
}
