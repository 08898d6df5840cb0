//! Programs that were written against a release. They must keep compiling and passing unchanged.

mod api_40ae76b;
