//! The page and its REST API.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result};
use axum::extract::{Path, Query, Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use git_describe_change::contracts::htl::Triple;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::examples::Examples;
use crate::labels::{self, Store};
use crate::statistics;

const POLICY: &str = "default-src 'self'; frame-ancestors 'none'; form-action 'none'";

struct Labeller {
    examples: Examples,
    store: Mutex<Store>,
    port: u16,
}

type Shared = State<Arc<Labeller>>;
type Reply<T> = Result<T, (StatusCode, String)>;

impl Labeller {
    fn store(&self) -> MutexGuard<'_, Store> {
        self.store.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn refusal(status: StatusCode) -> impl Fn(anyhow::Error) -> (StatusCode, String) {
    move |error| (status, format!("{error:#}"))
}

pub fn serve(examples: Examples, store: Store, port: u16) -> Result<()> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let listener = tokio::net::TcpListener::bind(SocketAddr::from((Ipv4Addr::LOCALHOST, port))).await;
        let listener = listener.with_context(|| format!("cannot listen on port {port}"))?;
        let address = listener.local_addr()?;
        let labeller = Arc::new(Labeller { examples, store: Mutex::new(store), port: address.port() });
        let file = |kind: &'static str, content: &'static str| {
            get(move || async move { ([(header::CONTENT_TYPE, kind)], content) })
        };
        let router = Router::new()
            .route("/", file("text/html; charset=utf-8", include_str!("../page/index.html")))
            .route("/page.css", file("text/css", include_str!("../page/page.css")))
            .route("/page.js", file("text/javascript", include_str!("../page/page.js")))
            .route("/api/next", get(next))
            .route("/api/examples/{number}", get(example))
            .route("/api/examples/{number}/triples", get(triples).post(save))
            .route("/api/statistics", get(report))
            .layer(middleware::from_fn_with_state(labeller.clone(), admit_own_page))
            .with_state(labeller);
        println!("http://{address}/");
        Ok(axum::serve(listener, router).await?)
    })
}

/// Another site's script sends its own origin, and a rebound DNS name sends its own host.
async fn admit_own_page(State(labeller): Shared, request: Request, next: Next) -> Response {
    let headers = request.headers();
    let header = move |name| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    let host = header(header::HOST).unwrap_or_default();
    let is_own_host = ["127.0.0.1", "localhost"].iter().any(|name| host == format!("{name}:{}", labeller.port));
    if !is_own_host || header(header::ORIGIN).is_some_and(|origin| origin != format!("http://{host}")) {
        return (StatusCode::FORBIDDEN, "only the labeller's own page may use it").into_response();
    }
    let mut response = next.run(request).await;
    response.headers_mut().insert(header::CONTENT_SECURITY_POLICY, HeaderValue::from_static(POLICY));
    response.headers_mut().insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}

/// A random example, without labels while there is one.
async fn next(State(labeller): Shared) -> Json<Value> {
    let (count, store) = (labeller.examples.count(), labeller.store());
    let unlabelled: Vec<usize> = (0..count).filter(|&number| store.labels.of(number).is_empty()).collect();
    Json(json!({"number": fastrand::choice(unlabelled).unwrap_or_else(|| fastrand::usize(..count))}))
}

async fn example(State(labeller): Shared, Path(number): Path<usize>) -> Reply<impl IntoResponse> {
    labeller.examples.get_with_proposals(number).map(Json).map_err(refusal(StatusCode::NOT_FOUND))
}

#[derive(Deserialize)]
struct Overlap {
    /// Only the triples whose span holds this character.
    at: Option<usize>,
}

async fn triples(
    State(labeller): Shared,
    Path(number): Path<usize>,
    Query(Overlap { at }): Query<Overlap>,
) -> Json<Vec<Triple>> {
    let overlaps = |triple: &&Triple| at.is_none_or(|at| (triple.statement.start..triple.statement.end).contains(&at));
    Json(labeller.store().labels.of(number).iter().filter(overlaps).cloned().collect())
}

async fn save(State(labeller): Shared, Path(number): Path<usize>, Json(triple): Json<Triple>) -> Reply<StatusCode> {
    let example = labeller.examples.get(number).map_err(refusal(StatusCode::NOT_FOUND))?;
    labels::check(&example, &triple).map_err(refusal(StatusCode::UNPROCESSABLE_ENTITY))?;
    labeller.store().save(number, example, triple).map_err(refusal(StatusCode::INTERNAL_SERVER_ERROR))?;
    Ok(StatusCode::CREATED)
}

async fn report(State(labeller): Shared) -> Reply<String> {
    statistics::report(&labeller.store().labels, &labeller.examples).map_err(refusal(StatusCode::INTERNAL_SERVER_ERROR))
}
