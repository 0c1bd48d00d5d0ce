// wave places the vertices of a square grid, row by row. x and z run from -1 to 1, and y is the height of
// two sets of rings that cross.
kernel void wave(global float4 *vertices, float seconds) {
    int column = get_global_id(0), row = get_global_id(1), side = get_global_size(0);
    float2 at = 2 * (float2)(column, row) / (side - 1) - 1;
    float a = distance(at, (float2)(-0.35f, 0.1f)), b = distance(at, (float2)(0.45f, -0.3f));
    float height = sin(14 * a - 3 * seconds) / (1 + 2 * a) + sin(19 * b - 4 * seconds) / (1 + 4 * b);
    vertices[row * side + column] = (float4)(at.x, 0.11f * height, at.y, 1);
}
