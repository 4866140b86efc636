//! Events and query results as JavaScript objects. `src/types.ts` documents their shapes.

use costgraph_render::{Choice, GraphEvent, Hit, Interval, Point, Scale, Span, Visibility};
use js_sys::{Array, Object};
use wasm_bindgen::prelude::*;

use crate::{
    graph::GraphState,
    value::{Result, Value},
};

#[wasm_bindgen]
impl GraphState {
    /// Returns `{ type, detail }` for each event since the last call.
    #[wasm_bindgen(js_name = takeEvents)]
    pub fn take_events(&mut self) -> Vec<JsValue> {
        let events = self.controller.take_events(self.graph.layout(), &self.profile);
        let convert = |event| {
            let (event_type, detail) = match event {
                GraphEvent::BandClicked { hit, .. } => ("bandclick", self.convert_hit(&hit)),
                GraphEvent::LegendChanged(visibility) => {
                    ("legendchange", create_object(&convert_visibility(&visibility)))
                }
                GraphEvent::RangeSelected(range) => ("rangeselect", convert_interval(range)),
                GraphEvent::SelectionCleared => ("selectionclear", JsValue::UNDEFINED),
                _ => return None,
            };
            Some(create_object(&[("type", event_type.into()), ("detail", detail)]))
        };
        events.into_iter().filter_map(convert).collect()
    }

    #[wasm_bindgen(js_name = getView)]
    pub fn get_view(&self) -> JsValue {
        let view = &self.controller.view;
        let span = match view.span {
            Span::All => "all".into(),
            Span::Last(length) => create_object(&[("last", length.into())]),
            Span::Range { from, to } => convert_interval(Interval { from, to }),
        };
        let scale = match view.scale {
            Scale::Fixed { bottom, top } => create_object(&[("bottom", bottom.into()), ("top", top.into())]),
            named => named.name().into(),
        };
        let [hidden, solo] = convert_visibility(&view.visibility);
        create_object(&[
            ("span", span),
            ("scale", scale),
            ("mode", view.mode.name().into()),
            ("log", view.log.into()),
            hidden,
            solo,
            ("selection", view.selection.map_or(JsValue::NULL, convert_interval)),
        ])
    }

    /// The plot is in logical points.
    #[wasm_bindgen(js_name = getLayout)]
    pub fn get_layout(&self) -> JsValue {
        let layout = self.graph.layout();
        let (plot, to_points) = (layout.plot(), |pixels: f32| JsValue::from(pixels / layout.scale_factor()));
        let plot = [("x", plot.left), ("y", plot.top), ("width", plot.width()), ("height", plot.height())];
        create_object(&[
            ("plot", create_object(&plot.map(|(key, pixels)| (key, to_points(pixels))))),
            ("xRange", convert_interval(layout.x_axis().range())),
            ("yRange", convert_interval(layout.y_axis().range())),
        ])
    }

    /// The result is in logical points.
    #[wasm_bindgen(js_name = getPosition)]
    pub fn get_position(&self, x: JsValue, cost: JsValue) -> Result<JsValue> {
        let layout = self.graph.layout();
        let x = layout.x_axis().pixel(Value::new("x", x).to_finite()?) / layout.scale_factor();
        let y = layout.y_axis().pixel(Value::new("cost", cost).to_finite()?) / layout.scale_factor();
        Ok(create_object(&[("x", x.into()), ("y", y.into())]))
    }

    /// `x` and `y` are in logical points.
    #[wasm_bindgen(js_name = hitTest)]
    pub fn hit_test(&self, x: JsValue, y: JsValue) -> Result<JsValue> {
        let layout = self.graph.layout();
        let [x, y] = [Value::new("x", x).to_finite()?, Value::new("y", y).to_finite()?]
            .map(|points| points as f32 * layout.scale_factor());
        Ok(layout.hit_test(&self.profile, Point::new(x, y)).map_or(JsValue::NULL, |hit| self.convert_hit(&hit)))
    }

    #[wasm_bindgen(js_name = getSample)]
    pub fn get_sample(&self, x: JsValue) -> Result<JsValue> {
        let index = self.profile.nearest(Value::new("x", x).to_finite()?);
        let Some(sample) = index.and_then(|index| self.profile.sample(index)) else { return Ok(JsValue::NULL) };
        let costs: Vec<_> = sample.iter().map(|(centre, cost)| (self.profile.name(centre), cost.into())).collect();
        Ok(create_object(&[("x", sample.x.into()), ("costs", create_object(&costs))]))
    }

    #[wasm_bindgen(js_name = getStats)]
    pub fn get_stats(&self, from: JsValue, to: JsValue) -> Result<JsValue> {
        let range = self.profile.range(Value::new("from", from).to_number()?, Value::new("to", to).to_number()?);
        let totals = self.profile.totals(range.clone());
        let centres = self.profile.largest_first(range).into_iter().map(|stats| {
            create_object(&[
                ("name", self.profile.name(stats.centre).into()),
                ("min", stats.min.into()),
                ("max", stats.max.into()),
                ("sum", stats.sum.into()),
                ("integral", stats.integral.into()),
                ("growth", stats.growth.into()),
            ])
        });
        Ok(create_object(&[
            ("sampleCount", totals.samples.into()),
            ("maxTotal", totals.max_total.into()),
            ("minTotal", totals.min_total.into()),
            ("sum", totals.sum.into()),
            ("integral", totals.integral.into()),
            ("duration", totals.duration.into()),
            ("centres", centres.collect::<Array>().into()),
        ]))
    }

    #[wasm_bindgen(js_name = getColor)]
    pub fn get_color(&self, name: JsValue) -> Result<Option<String>> {
        let centre = self.profile.find(&Value::new("name", name).to_text()?);
        Ok(centre.and_then(|centre| self.graph.layout().color(centre)).map(|color| color.to_string()))
    }
}

impl GraphState {
    fn convert_hit(&self, hit: &Hit) -> JsValue {
        create_object(&[
            ("name", hit.centre.map_or(JsValue::NULL, |centre| self.profile.name(centre).into())),
            ("x", hit.x.into()),
            ("cost", hit.cost.into()),
            ("total", hit.total.into()),
            ("negativeTotal", hit.negative_total.into()),
        ])
    }
}

fn convert_interval(interval: Interval) -> JsValue {
    create_object(&[("from", interval.from.into()), ("to", interval.to.into())])
}

fn convert_visibility(visibility: &Visibility) -> [(&'static str, JsValue); 2] {
    [
        ("hidden", visibility.hidden.iter().map(JsValue::from).collect::<Array>().into()),
        ("solo", visibility.solo.as_ref().map_or(JsValue::NULL, JsValue::from)),
    ]
}

/// `Object.fromEntries` makes a centre called `__proto__` an ordinary property, unlike assignment.
fn create_object(entries: &[(&str, JsValue)]) -> JsValue {
    let pairs: Array = entries.iter().map(|(key, value)| Array::of2(&(*key).into(), value)).collect();
    Object::from_entries(&pairs).unwrap_or_default().into()
}
