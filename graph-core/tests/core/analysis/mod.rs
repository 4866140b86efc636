mod comparison;
mod filters;
mod leak;
mod list;
mod modules;
mod short_name;
mod signs;
