use ecs::prelude::*;

#[derive(Component)]
struct Tagged<T: Send + Sync + 'static>(T);
#[derive(Resource, Default)]
struct __Score__(u32);
#[derive(Schema)]
#[schema(components(Tagged<u8>), resources(__Score__))]
struct Game;

// Each name means something to Mermaid or to Graphviz.
#[system]
fn end(tagged: &mut Tagged<u8>) {
    tagged.0 += 1;
}
#[system]
fn graph(mut score: ResMut<__Score__>) {
    score.0 += 1;
}
#[system]
fn sub_graph(_: &Tagged<u8>, _: Res<__Score__>, _: Despawn) {}

schedule! { Tick for Game { #[every(2)] update: [end, graph, sub_graph], } }

#[test]
fn mermaid_shows_overlap_and_causes_with_names_escaped() {
    let expected = r##"flowchart LR
  subgraph s0["update, every 2 ticks"]
    direction TB
    subgraph s0_w0["may overlap"]
      s0_0("end")
      s0_1("graph")
    end
    style s0_w0 stroke-dasharray: 4 4
    s0_2("sub_graph<br>queues despawn")
    s0_0 -->|"Tagged#60;T#62;"| s0_2
    s0_1 -->|"#95;#95;Score#95;#95;"| s0_2
  end
"##;
    assert_eq!(Tick::new().describe().to_mermaid(), expected);
}

#[test]
fn dot_shows_the_same() {
    let expected = r#"  subgraph cluster_s0 {
    graph [label="update, every 2 ticks", style=filled, fillcolor=gray95]
    subgraph cluster_s0_w0 {
      graph [label="may overlap", style=dashed, fontsize=11]
      s0_0 [label="end"]
      s0_1 [label="graph"]
    }
    s0_2 [label="sub_graph\nqueues despawn"]
    s0_0 -> s0_2 [label=" Tagged<T>"]
    s0_1 -> s0_2 [label=" __Score__"]
  }
}
"#;
    let dot = Tick::new().describe().to_dot();
    assert!(dot.starts_with("digraph \"Tick\" {\n") && dot.ends_with(expected), "{dot}");
}

#[test]
fn stages_follow_each_other_even_if_empty() {
    let tick = super::arena::Tick::new().describe();
    let (mermaid, dot) = (tick.to_mermaid(), tick.to_dot());
    for stage in 0..5 {
        assert!(mermaid.contains(&format!("s{stage} ==> s{}\n", stage + 1)), "{mermaid}");
        assert!(dot.contains(&format!("ltail=cluster_s{stage}, lhead=cluster_s{}", stage + 1)));
    }
}
