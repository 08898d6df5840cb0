//! The routes that write, by subject.

mod documents;
mod facts;
#[cfg(feature = "web")]
mod feeds;
mod names;
mod teaching;

use super::actions::Route;
use super::actions::Verb::{Delete, Post};

/// Every route that writes.
pub static ROUTES: &[Route] = &[
    Route::of::<documents::AddDocuments>(Post, "/v1/documents"),
    Route::of::<documents::Forget>(Delete, "/v1/documents"),
    Route::of::<documents::AddFile>(Post, "/v1/files"),
    Route::of::<documents::AddSample>(Post, "/v1/sample"),
    #[cfg(feature = "web")]
    Route::of::<feeds::Follow>(Post, "/v1/feeds"),
    #[cfg(feature = "web")]
    Route::of::<feeds::Unfollow>(Delete, "/v1/feeds"),
    Route::of::<documents::AddClicks>(Post, "/v1/clicks"),
    Route::of::<teaching::Train>(Post, "/v1/clicks/train"),
    Route::of::<teaching::Teach>(Post, "/v1/labels"),
    Route::of::<teaching::Unteach>(Delete, "/v1/labels"),
    Route::of::<teaching::Relabel>(Post, "/v1/labels/replace"),
    Route::of::<teaching::Unalias>(Delete, "/v1/watchlist/alias"),
    Route::of::<teaching::Watch>(Post, "/v1/watchlist"),
    Route::of::<teaching::Unwatch>(Delete, "/v1/watchlist"),
    Route::of::<names::Merge>(Post, "/v1/names/merge"),
    Route::of::<names::Split>(Post, "/v1/names/split"),
    Route::of::<names::Ignore>(Post, "/v1/names/ignore"),
    Route::of::<names::Retype>(Post, "/v1/names/type"),
    Route::of::<facts::TeachPhrase>(Post, "/v1/phrases"),
    Route::of::<facts::UnteachPhrase>(Delete, "/v1/phrases"),
    Route::of::<facts::TeachStarters>(Post, "/v1/starters"),
    Route::of::<facts::Confirm>(Post, "/v1/facts/{id}/confirm"),
    Route::of::<facts::Reject>(Post, "/v1/facts/{id}/reject"),
    Route::of::<facts::Clear>(Post, "/v1/facts/{id}/clear"),
    Route::of::<facts::Rename>(Post, "/v1/relations/rename"),
    Route::of::<facts::Merge>(Post, "/v1/relations/merge"),
    Route::of::<facts::Set>(Post, "/v1/relations/set"),
    Route::of::<facts::Remove>(Delete, "/v1/relations"),
    Route::of::<teaching::Refit>(Post, "/v1/refit"),
    Route::of::<teaching::ConfirmFinding>(Post, "/v1/drift/{id}/confirm"),
    Route::of::<teaching::DismissFinding>(Post, "/v1/drift/{id}/dismiss"),
    Route::of::<teaching::ClearFinding>(Post, "/v1/drift/{id}/clear"),
];
