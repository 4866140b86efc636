//! The menu that edits a selection: grouping, metric, libraries, labels, skipped frames, folding and the clock.

use costgraph_core::stacks::{Clock, Group, Selection, build_library_pattern};
use egui::{ScrollArea, TextEdit, Ui};
use regex::Regex;

use super::context::DrillContext;
use crate::{
    text::sanitize,
    window::{
        job::{Job, Priority},
        pane::snapshot::{Epoch, SampleVersion},
        widgets::controls,
    },
};

pub const GROUPS: [(Group, &str); 4] = [
    (Group::Function, "By function"),
    (Group::Line, "By line"),
    (Group::File, "By file"),
    (Group::Library, "By library"),
];

/// The threshold that the folding checkbox sets.
const DEFAULT_FOLD_SHARE: f64 = 0.01;

/// A label such as a request ID can have more values than a menu can list.
const MAX_LABEL_CHOICES: usize = 200;

/// What a profile offers to filter by.
struct Choices {
    libraries: Vec<String>,
    /// Each key, with its `key=value` texts.
    labels: Vec<(String, Vec<String>)>,
}

/// Lists the choices of the stacks, which visits every frame.
struct ChoiceJob(Job<Epoch, Option<SampleVersion>, Choices>);

impl Default for ChoiceJob {
    fn default() -> Self {
        Self(Job::new("libraries and labels", Priority::Low))
    }
}

#[derive(Default)]
pub struct SelectionEditor {
    choices: ChoiceJob,
    /// The samples as of the last time that a menu was open. New ones do not keep the job busy at other times.
    choice_version: Option<SampleVersion>,
    /// The label and the uncommitted text of the focused field.
    edited_text: Option<(&'static str, String)>,
}

impl SelectionEditor {
    /// Call it in every frame: a popup keeps the size of its first frame, so the choices must be known before it opens.
    pub fn update_choices(&mut self, ctx: &egui::Context, context: &DrillContext<'_>) {
        let snapshot = context.snapshot.clone();
        self.choices.0.update(ctx, &snapshot.epoch(), self.choice_version.clone(), move |_, _| {
            let stacks = snapshot.document.stacks.iter();
            let to_strings = |texts: Vec<&str>| texts.into_iter().take(MAX_LABEL_CHOICES).map(String::from).collect();
            let labels = stacks.clone().flat_map(|stacks| stacks.collect_labels()).take(MAX_LABEL_CHOICES);
            Choices {
                libraries: stacks.flat_map(|stacks| stacks.libraries()).map(String::from).collect(),
                labels: labels.map(|(key, texts)| (key.into(), to_strings(texts))).collect(),
            }
        });
    }

    pub fn show_group_choices(&mut self, ui: &mut Ui, context: &mut DrillContext<'_>) {
        self.choice_version = Some(context.snapshot.sample_version());
        show_frame_groups(ui, context);
        let selection = &mut *context.selection;
        for (key, _) in self.choices.0.output().iter().flat_map(|choices| &choices.labels) {
            if ui
                .selectable_label(selection.group_label.as_ref() == Some(key), format!("By {}", sanitize(key)))
                .clicked()
            {
                selection.entry = std::mem::take(&mut selection.split).pop().or(selection.entry.take());
                (selection.group, selection.group_label) = (None, Some(key.clone()));
            }
        }
    }

    pub fn show_menu(&mut self, ui: &mut Ui, context: &mut DrillContext<'_>, includes_choices: bool) {
        ui.set_width(260.0);
        if includes_choices {
            ui.menu_button("Group", |ui| self.show_group_choices(ui, context));
            ui.menu_button("Metric", |ui| show_metric_choices(ui, context));
        }
        self.choice_version = Some(context.snapshot.sample_version());
        if let Some(choices) = self.choices.0.output() {
            show_library_choices(ui, &choices.libraries, context.selection);
            show_label_choices(ui, &choices.labels, context.selection);
        }
        let DrillContext { stacks, selection, .. } = context;
        let mut folds = selection.fold.is_some();
        if ui
            .checkbox(
                &mut folds,
                format!("Fold centres under {}%", 100.0 * selection.fold.unwrap_or(DEFAULT_FOLD_SHARE)),
            )
            .changed()
        {
            selection.fold = folds.then_some(DEFAULT_FOLD_SHARE);
        }
        if let Some(entry) = self.show_text_field(ui, "Entry", "a function", selection.entry.clone()) {
            (selection.entry, selection.split) = (entry, Vec::new());
        }
        if stacks.has_full_stacks()
            && let Some(skip) = self.show_text_field(ui, "Skip", "regex of wrappers", selection.skip.clone())
        {
            selection.skip = skip;
        }
        if stacks.has_ticks() {
            let (rate, duration) = match selection.clock {
                Some(Clock::Hertz(rate)) => (Some(format!("{rate:e}")), None),
                Some(Clock::WallTime(seconds)) => (None, Some(seconds.to_string())),
                None => (None, None),
            };
            let number = |text: Option<String>| text?.parse().ok();
            if let Some(rate) = self.show_text_field(ui, "Clock rate", "Hz, such as 2.6e9", rate) {
                selection.clock = number(rate).map(Clock::Hertz);
            }
            if let Some(duration) = self.show_text_field(ui, "Wall time", "seconds", duration) {
                selection.clock = number(duration).map(Clock::WallTime);
            }
        }
    }

    /// Shows a labelled text field. Returns the new value when the user commits a change.
    pub fn show_text_field(
        &mut self,
        ui: &mut Ui,
        label: &'static str,
        hint: &str,
        value: Option<String>,
    ) -> Option<Option<String>> {
        let edited_text =
            self.edited_text.take_if(|edited_text| edited_text.0 == label).map(|edited_text| edited_text.1);
        let mut text = edited_text.or(value.clone()).unwrap_or_default();
        let field = ui.horizontal(|ui| {
            let name = ui.weak(label);
            ui.add_space((66.0 - name.rect.width()).max(0.0));
            let edit = TextEdit::singleline(&mut text).id_salt(label).hint_text(hint);
            ui.add(controls::style_text_field(ui, edit)).labelled_by(name.id)
        });
        let new = Some(text.trim().to_string()).filter(|text| !text.is_empty());
        if field.inner.has_focus() {
            self.edited_text = Some((label, text));
        }
        (field.inner.lost_focus() && new != value).then_some(new)
    }
}

/// Shows a checkbox for each library.
fn show_library_choices(ui: &mut Ui, all: &[String], selection: &mut Selection) {
    if all.is_empty() {
        return;
    }
    let pattern = selection.library.as_deref().and_then(|pattern| Regex::new(pattern).ok());
    let mut checked: Vec<_> =
        all.iter().map(|name| pattern.as_ref().is_some_and(|pattern| pattern.is_match(name))).collect();
    ui.weak("Libraries of interest");
    let mut is_changed = false;
    ScrollArea::vertical().max_height(220.0).auto_shrink([false, true]).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        all.iter()
            .zip(&mut checked)
            .for_each(|(name, is_checked)| is_changed |= ui.checkbox(is_checked, sanitize(name)).changed());
    });
    if is_changed {
        let checked_names: Vec<_> = all
            .iter()
            .map(String::as_str)
            .zip(checked)
            .filter_map(|(name, is_checked)| is_checked.then_some(name))
            .collect();
        selection.library = (!checked_names.is_empty()).then(|| build_library_pattern(&checked_names));
    }
    ui.separator();
}

/// Shows a checkbox for each label.
fn show_label_choices(ui: &mut Ui, labels: &[(String, Vec<String>)], selection: &mut Selection) {
    if labels.is_empty() {
        return;
    }
    ui.weak("Only samples with the labels");
    ScrollArea::vertical().id_salt("labels").max_height(220.0).auto_shrink([false, true]).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        for label in labels.iter().flat_map(|(_, texts)| texts) {
            let mut is_checked = selection.labels.contains(label);
            if ui.checkbox(&mut is_checked, sanitize(label)).changed() {
                selection.labels.retain(|other| other != label);
                selection.labels.extend(is_checked.then(|| label.clone()));
            }
        }
    });
    ui.separator();
}

fn show_frame_groups(ui: &mut Ui, DrillContext { stacks, selection, .. }: &mut DrillContext<'_>) {
    let has_recorded_grouping = !stacks.are_rows_centres(&Selection::default());
    let choices = GROUPS
        .map(|(group, name)| (Some(group).filter(|&group| has_recorded_grouping || group != Group::Function), name));
    for (group, name) in has_recorded_grouping.then_some((None, "As recorded")).into_iter().chain(choices) {
        if ui.selectable_label(selection.group == group && selection.group_label.is_none(), name).clicked() {
            // The callees of a split are always functions, so its function becomes the entry.
            if group.is_some_and(|group| group != Group::Function) {
                selection.entry = std::mem::take(&mut selection.split).pop().or(selection.entry.take());
            }
            (selection.group, selection.group_label) = (group, None);
        }
    }
}

pub fn show_metric_choices(ui: &mut Ui, DrillContext { stacks, selection, .. }: &mut DrillContext<'_>) {
    for metric in stacks.metrics() {
        let name = (metric != stacks.default_metric()).then(|| metric.name.clone());
        ui.selectable_value(&mut selection.metric, name, sanitize(&metric.name));
    }
}
