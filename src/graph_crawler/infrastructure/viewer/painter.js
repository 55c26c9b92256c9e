// Draws dots and lines with WebGL. A vertex is x, y, radius, red, green, blue.

const VERTEX_FLOATS = 6;
const VERTEX_SHADER = `
  attribute vec3 place, tint;
  uniform vec4 view;
  uniform float pixels;
  varying vec4 dot;
  void main() {
    gl_Position = vec4((place.xy - view.xy) * view.zw, 0, 1);
    dot = vec4(tint, max(place.z * pixels, 1.1));
    gl_PointSize = 2.0 * dot.a + 1.0;
  }`;
const FRAGMENT_SHADER = `
  precision mediump float;
  uniform float opacity, isDot;
  varying vec4 dot;
  void main() {
    float cover = isDot > 0.5 ? clamp(dot.a + 0.5 - length(gl_PointCoord - 0.5) * (2.0 * dot.a + 1.0), 0.0, 1.0) : 1.0;
    gl_FragColor = vec4(dot.rgb, 1) * opacity * cover;
  }`;

class Painter {
  constructor(gl) {
    this.gl = gl;
    const program = gl.createProgram();
    for (const [kind, source] of [[gl.VERTEX_SHADER, VERTEX_SHADER], [gl.FRAGMENT_SHADER, FRAGMENT_SHADER]]) {
      const shader = gl.createShader(kind);
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
    }
    ["place", "tint"].forEach((name, at) => gl.bindAttribLocation(program, at, name));
    gl.linkProgram(program);
    gl.useProgram(program);
    this.at = Object.fromEntries(["view", "pixels", "opacity", "isDot"].map((name) => [name, gl.getUniformLocation(program, name)]));
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    for (const at of [0, 1]) {
      gl.enableVertexAttribArray(at);
      gl.vertexAttribPointer(at, 3, gl.FLOAT, false, 4 * VERTEX_FLOATS, 12 * at);
    }
    gl.enable(gl.BLEND);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
  }

  // `pixels` is how many of the canvas's make one unit of the map.
  begin(x, y, pixels) {
    const { gl } = this;
    gl.viewport(0, 0, gl.canvas.width, gl.canvas.height);
    gl.uniform4f(this.at.view, x, y, (2 * pixels) / gl.canvas.width, (-2 * pixels) / gl.canvas.height);
    gl.uniform1f(this.at.pixels, pixels);
    gl.clearColor(0.051, 0.067, 0.11, 1);
    gl.clear(gl.COLOR_BUFFER_BIT);
  }

  draw(vertices, isDot, opacity) {
    const { gl } = this;
    gl.uniform1f(this.at.isDot, +isDot);
    gl.uniform1f(this.at.opacity, opacity);
    gl.bufferData(gl.ARRAY_BUFFER, vertices, gl.STREAM_DRAW);
    gl.drawArrays(isDot ? gl.POINTS : gl.LINES, 0, vertices.length / VERTEX_FLOATS);
  }
}
