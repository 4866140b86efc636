//! The HTML pages. Their graphs and tables are those of the HTML report, and all their state is in the URL.

mod choices;
mod comparison;
mod context;
mod display;
mod editor;
mod layout;
mod overview;
mod query;
mod run;
mod run_list;
mod selected_trend;
mod trend;

pub use comparison::render_comparison;
pub use context::{render_not_found, serve_page};
pub use editor::{remove_scenario, render_editor, save_scenario};
pub use layout::render_sign_in;
pub use overview::render_overview;
pub use query::format_url;
pub use run::render_run;
pub use run_list::{remove_run, render_run_list};
pub use trend::render_trend;
