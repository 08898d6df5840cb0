//! The routes that write, by subject.

mod documents;
mod teaching;

use super::actions::Route;
use super::actions::Verb::{Delete, Post};

/// Every route that writes.
pub static ROUTES: &[Route] = &[
    Route::of::<documents::AddDocuments>(Post, "/v1/documents"),
    Route::of::<documents::Forget>(Delete, "/v1/documents"),
    Route::of::<documents::AddClicks>(Post, "/v1/clicks"),
    Route::of::<teaching::Train>(Post, "/v1/clicks/train"),
    Route::of::<teaching::Teach>(Post, "/v1/labels"),
    Route::of::<teaching::Unteach>(Delete, "/v1/labels"),
    Route::of::<teaching::Watch>(Post, "/v1/watchlist"),
    Route::of::<teaching::Unwatch>(Delete, "/v1/watchlist"),
    Route::of::<teaching::Refit>(Post, "/v1/refit"),
    Route::of::<teaching::ConfirmFinding>(Post, "/v1/drift/{id}/confirm"),
    Route::of::<teaching::DismissFinding>(Post, "/v1/drift/{id}/dismiss"),
];
