function g(r){return(...e)=>{try{return r(...e)}catch{return}}}function w(r,e,t){addEventListener(r,g(e),{capture:!0,passive:!0,signal:t})}var j=Symbol.for("tactus"),F=globalThis;F[j]??={secrets:new WeakSet,secretNames:new Set};var m=F[j];var G=/password|one-time-code|(^|\s)cc-/i,we=/passw|passcode|pwd|cv[vc]|card.?n(um|o)|(^|[^a-z])(t?otp|pin)([^a-z]|$)/i,{secrets:O,secretNames:Y}=m;function $(r){return["name","id"].flatMap(e=>r.getAttribute(e)||[])}function q(r){O.add(r);for(let e of $(r))Y.add(e)}function Ee(r){return G.test(`${r.getAttribute("type")} ${r.getAttribute("autocomplete")}`)||$(r).some(e=>Y.has(e)||we.test(e))||/disc|circle|square/.test(getComputedStyle(r).getPropertyValue("-webkit-text-security"))}function xe(r){return r.localName==="tactus-keyboard"}function D(r){return!O.has(r)&&Ee(r)&&q(r),O.has(r)}function V(){if(m.watching)return;m.watching=!0;let r=new MutationObserver(g(n=>{for(let{target:o,oldValue:s}of n)G.test(s??"")&&q(o)})),e=n=>{r.observe(n,{subtree:!0,attributeFilter:["type","autocomplete"],attributeOldValue:!0});for(let s of n.querySelectorAll("input,textarea"))D(s);let o=document.createTreeWalker(n,NodeFilter.SHOW_ELEMENT);for(;o.nextNode();){let{shadowRoot:s}=o.currentNode;s&&e(s)}},t=()=>e(document);t(),w("DOMContentLoaded",t),w("pointerdown",({target:n})=>xe(n)||t()),w("click",n=>n.detail||t())}var J=`:host {
  --board: var(--tactus-board, light-dark(#e3e4ec, #1b1d27));
  --key: var(--tactus-key, light-dark(#fff, #383b4c));
  --ink: var(--tactus-ink, light-dark(#1c1d2b, #f1f0f7));
  --accent: var(--tactus-accent, light-dark(#3d3fc4, #a3a8ff));
  --muted: color-mix(in srgb, var(--board) 86%, var(--ink));
  display: block;
  padding: 5px 2px max(5px, env(safe-area-inset-bottom));
  background: var(--board);
  color: var(--ink);
  color-scheme: light dark;
  direction: ltr;
  font-family: system-ui, sans-serif;
}
:host([hidden]) {
  display: none;
}
.board {
  max-width: 44rem;
  margin: auto;
  touch-action: none;
  user-select: none;
  -webkit-user-select: none;
  -webkit-tap-highlight-color: transparent;
}
.row {
  display: flex;
  justify-content: center;
}

/* A button fills its cell, so that no touch falls between two keys. Its cap is drawn smaller. */
button {
  position: relative;
  display: grid;
  width: calc(var(--width) * 10%);
  height: var(--tactus-key-height, 54px);
  padding: 5px 2.5px;
  border: 0;
  background: none;
  color: inherit;
  font: inherit;
  font-size: 22px;
  cursor: pointer;
}
/* The margins of the short row belong to the keys beside them. */
[aria-label="a" i]::before,
[aria-label="l" i]::before {
  content: "";
  position: absolute;
  inset: 0 0 0 -50%;
}
[aria-label="l" i]::before {
  inset: 0 -50% 0 0;
}
span {
  display: grid;
  place-items: center;
  min-width: 0;
  border: 1px solid transparent;
  border-radius: 7px;
  background: var(--key);
  box-shadow: 0 1px 0 #0004;
  pointer-events: none;
}
svg {
  width: 24px;
  fill: none;
  stroke: currentColor;
  stroke-width: 1.7;
  stroke-linecap: round;
  stroke-linejoin: round;
}
:not(.type) > span {
  background: var(--muted);
  font-size: 14px;
  font-weight: 600;
}
.enter > span,
.locked > span {
  background: var(--accent);
  color: var(--board);
}
[aria-pressed="true"] svg {
  fill: currentColor;
}
.down > span {
  background: color-mix(in srgb, var(--accent) 35%, var(--key));
}
.preview::after {
  content: attr(aria-label);
  position: absolute;
  z-index: 1;
  inset: -52px 0 auto;
  border-radius: 10px;
  background: var(--key);
  box-shadow:
    0 0 0 1px #8884,
    0 3px 10px #0005;
  font-size: 32px;
  line-height: 54px;
  pointer-events: none;
}

:host([layout="pin"]) .board {
  max-width: 24rem;
}
:host([layout="pin"]) button {
  width: calc(100% / 3);
  height: var(--tactus-key-height, 64px);
  padding: 4px;
  font-size: 26px;
}
:host([layout="pin"]) span {
  border-radius: 12px;
}
`;var X=new CSSStyleSheet;X.replaceSync(J);var E=class{element=y("div","board");#e;#t=new Map;#n=new Map;#r="off";constructor(e){this.#e=e,e.adoptedStyleSheets=[X],e.append(this.element),this.element.setAttribute("role","group")}draw(e,t){this.#t.clear(),this.#n.clear(),this.#r="off";for(let[n,o]of Object.entries(e)){let s=y("div","layer");s.hidden=this.#n.size>0;for(let i of o)s.appendChild(y("div","row")).append(...i.map(a=>this.#s(a)));this.#n.set(n,s)}this.element.setAttribute("aria-label",t),this.element.replaceChildren(...this.#n.values())}capOf(e){return this.#t.get(e)}capAt({clientX:e,clientY:t}){return this.capOf(this.#e.elementFromPoint(e,t))}showLayer(e){for(let[t,n]of this.#n)n.hidden=t!==e;this.shift="off"}get shift(){return this.#r}set shift(e){if(e!==this.#r){this.#r=e;for(let t of this.#t.values())this.#o(t)}}textOf({text:e}){return this.#r==="off"?e:e.toUpperCase()}#s(e){let t=y("button",e.action);t.tabIndex=-1,t.style.setProperty("--width",String(e.width)),t.appendChild(y("span","")).append(e.icon?Se(e.icon):"");let n={...e,button:t};return this.#t.set(t,n),this.#o(n),t}#o(e){let{button:t,name:n,caption:o,action:s}=e,i=this.textOf(e),a=s==="shift"&&this.#r==="locked";t.setAttribute("aria-label",a?"Caps lock":n??i),t.classList.toggle("locked",a),s==="shift"&&t.setAttribute("aria-pressed",String(this.#r!=="off")),e.icon||t.firstElementChild?.replaceChildren(o??i)}};function y(r,e){return Object.assign(document.createElement(r),{className:e})}function Se(r){let e="http://www.w3.org/2000/svg",t=document.createElementNS(e,"svg");return t.setAttribute("viewBox","0 0 24 24"),t.appendChild(document.createElementNS(e,"path")).setAttribute("d",r),t}var Pe="input,textarea,[contenteditable]:not([contenteditable=false])",Te=/^(text|textarea|search|email|url|tel|number)$/;function Q(r){let[e]=r;if(!(e instanceof Element&&e.matches(Pe)))return"elsewhere";if(D(e)||r.some(Le))return"private";let{type:t="text",readOnly:n}=e;return Te.test(t)&&!n?"text":"elsewhere"}function Le(r){return r instanceof Element&&r.hasAttribute("data-tactus-ignore")}var Z="input:read-write,textarea:read-write,[contenteditable]:not([contenteditable=false])",x=class{#e;#t;constructor(e){this.#e=e}get#n(){let e=this.#e.getAttribute("for");if(e)return this.#e.getRootNode().getElementById(e)??void 0;let t=document.activeElement;for(;t!==this.#e&&t?.shadowRoot?.activeElement;)t=t.shadowRoot.activeElement;return t!==this.#e&&(this.#t=t?.matches(Z)?t:void 0),this.#t}get ordinary(){let e=[];for(let t=this.#n;t;)e.push(t),t=t instanceof ShadowRoot?t.host:t.parentNode;return Q(e)==="text"}leave(e){e instanceof HTMLElement&&e.matches(Z)&&(this.#t=e)}insert(e){this.#r("insertText",e)}backspace(){this.#r("delete")}enter(){let e=this.#n;e instanceof HTMLInputElement?e.form&&Me(e.form):this.#r("insertLineBreak")}#r(e,t){let n=this.#n;n&&!n.matches(":focus")&&n.focus({preventScroll:!0}),n?.matches(":focus")&&Ae(n,()=>document.execCommand(e,!1,t))}};function Ae(r,e){let t=r.matches(":dir(rtl)")?-1:1,n=r.scrollHeight-r.scrollTop,o=r.scrollWidth-t*r.scrollLeft;e();let{selectionEnd:s,value:i}=r,a=i!==void 0&&s===i.length;r.scrollTop=r.scrollHeight-(a?0:n),r.scrollLeft=t*(r.scrollWidth-(a?0:o))}function Me(r){let e=Array.from(r.elements).find(t=>t.type==="submit");e instanceof HTMLElement?e.click():r.requestSubmit()}var k=class{#e;#t;#n;#r;#s=new Map;#o=-1/0;#i=-1/0;constructor(e,t,n,o){this.#e=e,this.#t=t,this.#n=n,this.#r=o;let{element:s}=e;s.addEventListener("pointerdown",i=>this.#a(i)),s.addEventListener("pointermove",i=>this.#c(i)),s.addEventListener("pointerup",i=>this.#h(i)),s.addEventListener("pointercancel",({pointerId:i})=>this.#d(i)),s.addEventListener("click",i=>this.#f(i)),s.addEventListener("focusin",({relatedTarget:i})=>t.leave(i));for(let i of["touchstart","mousedown","contextmenu"])s.addEventListener(i,a=>a.cancelable&&a.preventDefault(),{passive:!1})}reset(){for(let e of this.#s.keys())this.#d(e)}#a(e){let t=this.#e.capAt(e);if(!t||e.button!==0)return;this.#d(e.pointerId);let n=t.button.getBoundingClientRect();e.isTrusted&&e.pointerType!=="touch"&&t.button.setPointerCapture(e.pointerId);for(let i of this.#s.values())this.#l(i,e);let o={cap:t,box:n,secret:this.#r()},s={...o,pending:!0};this.#s.set(e.pointerId,s),this.#n.down(e,o),ee(s),t.action!=="type"&&t.action!=="enter"&&this.#l(s,e),t.action==="backspace"&&this.#u(e.pointerId,s,450)}#c(e){let t=this.#s.get(e.pointerId);if(!t)return;this.#n.move(e);let{left:n,right:o,top:s,bottom:i,width:a}=t.box,{clientX:c,clientY:d}=e;if(Math.max(n-c,c-o,s-d,d-i)<=.6*a/t.cap.width||(this.#n.cancel(e.pointerId),!t.pending))return;let h=this.#e.capAt(e);if(te(t),h?.action!=="type"){t.pending=!1;return}Object.assign(t,{cap:h,box:h.button.getBoundingClientRect()}),ee(t)}#h(e){let t=this.#s.get(e.pointerId);t&&(this.#o=e.timeStamp,!t.secret&&this.#r()?this.#n.cancel(e.pointerId):this.#n.up(e),this.#m(e.pointerId),this.#l(t,e))}#d(e){this.#n.cancel(e),this.#m(e)}#m(e){let t=this.#s.get(e);t&&(this.#s.delete(e),clearTimeout(t.repeat),te(t),t.used&&this.#e.shift==="once"&&(this.#e.shift="off"))}#f(e){let t=this.#e.capOf(e.target);t&&Math.abs(e.timeStamp-this.#o)>100&&this.#p(t,e)}#u(e,t,n){t.repeat=setTimeout(()=>{this.#n.cancel(e),this.#u(e,t,60),this.#t.backspace()},n)}#l(e,t){e.pending&&(e.pending=!1,e.cap.button.classList.remove("preview"),this.#p(e.cap,t))}#p(e,{timeStamp:t}){let n=this.#e,o=this.#i;switch(this.#i=e.action==="shift"?t:-1/0,e.action){case"type":{this.#t.insert(n.textOf(e));let s=[...this.#s.values()].find(({cap:i})=>i.action==="shift");s?s.used=!0:n.shift==="once"&&(n.shift="off");break}case"shift":n.shift==="once"&&t-o<350?n.shift="locked":n.shift=n.shift==="off"?"once":"off";break;case"layer":n.showLayer(e.text);break;case"backspace":this.#t.backspace();break;case"enter":this.#t.enter()}}};function ee({cap:r,secret:e}){r.button.classList.add("down"),r.action==="type"&&!r.name&&!e&&r.button.classList.add("preview")}function te({cap:r}){r.button.classList.remove("down","preview")}var u=(r,e=1)=>Array.from(r,t=>({action:"type",text:t,width:e})),H=(r,e,t)=>({action:"layer",text:r,width:1.5,caption:e,name:t}),se=r=>({action:"backspace",text:"",width:r,name:"Backspace",icon:"M9 5h11v14H9l-6-7zM11.5 9.5l5 5m0-5-5 5"}),oe=r=>({action:"enter",text:"",width:r,name:"Enter",icon:"M19 6v7H5m4-4-4 4 4 4"}),Ce={action:"shift",text:"",width:1.5,name:"Shift",icon:"M12 4l8 8h-4v7H8v-7H4z"},Re={action:"type",text:" ",width:5,name:"Space",caption:""},ne=H("letters","ABC","Letters"),re=H("numbers","?123","Numbers"),Ie=H("symbols","=\\<","More symbols"),N=(r,e,t)=>[[r,...u(e),se(1.5)],[t,...u(","),Re,...u("."),oe(1.5)]],ie={letters:[u("qwertyuiop"),u("asdfghjkl"),...N(Ce,"zxcvbnm",re)],numbers:[u("1234567890"),u("@#$_&-+()/"),...N(Ie,`*"':;!?`,ne)],symbols:[u("~`|\u2022\xA3\u20AC\xA5^\xB0="),u("{}[]<>\\%\xD7\xF7"),...N(re,"\xA9\xAE\u2122\xA7\u2026\xA1\xBF",ne)]},ae={digits:[u("123"),u("456"),u("789"),[se(1),...u("0"),oe(1)]]};function ce({isTrusted:r,pointerType:e,width:t}){return r&&e==="touch"&&t>=1}function v({width:r,height:e}){return r>1||e>1?(r+e)/2:0}function de(r){let e=r.getCoalescedEvents?.();return e?.length?e:[r]}var S=class{#e=new Set;#t=[];replace(e){this.#e.clear(),this.#t=e}down(e,t){if(!(!this.#t.length||!ce(e))){this.#e.add(e.pointerId);for(let n of this.#t)n.down(e,t)}}move(e){if(!(!e.isTrusted||!this.#e.has(e.pointerId)))for(let t of this.#t)t.move(e)}up(e){if(e.isTrusted||this.cancel(e.pointerId),!!this.#e.delete(e.pointerId))for(let t of this.#t)t.up(e)}cancel(e){if(this.#e.delete(e))for(let t of this.#t)t.cancel(e)}};var Be="tactus-keyboard",_="vaults",p=class r{#e;#t;#n;constructor(e,{id:t,key:n}){this.#e=e,this.#t=t,this.#n=n}static async open(e){let t=await crypto.subtle.generateKey({name:"AES-GCM",length:256},!1,["encrypt","decrypt"]),n={id:crypto.randomUUID(),key:t},o=await P(e,(s,i)=>s??i.put(n,e));return new r(e,o??n)}static async erase(e){await P(e,(t,n)=>n.delete(e))}async read(){let{id:e,iv:t,sealed:n}=await P(this.#e)??{};if(!(e!==this.#t||!n))return new Uint8Array(await crypto.subtle.decrypt({name:"AES-GCM",iv:t},this.#n,n))}async write(e){let t=crypto.getRandomValues(new Uint8Array(12)),n=await crypto.subtle.encrypt({name:"AES-GCM",iv:t},this.#n,e);await P(this.#e,(o,s)=>{o?.id===this.#t&&s.put({...o,iv:t,sealed:n},this.#e)})}};async function P(r,e){let t=await new Promise((n,o)=>{let s=indexedDB.open(Be);s.onupgradeneeded=()=>s.result.createObjectStore(_),s.onsuccess=()=>n(s.result),s.onerror=()=>o(s.error)});return new Promise((n,o)=>{let s=t.transaction(_,e?"readwrite":"readonly"),i=s.objectStore(_),a=i.get(r);a.onsuccess=()=>e?.(a.result,i),s.oncomplete=()=>n(a.result),s.onabort=()=>o(s.error)}).finally(()=>t.close())}var Oe="tactus-keyboard",K;async function le(){K??=De().then(WebAssembly.compile);let r=await K.catch(n=>{throw K=void 0,n}),t=(await WebAssembly.instantiate(r,{wasi_snapshot_preview1:Ne(r,()=>t.memory.buffer)})).exports;return t._initialize(),{...t,buffer(n){let o=t.resize(n);return new Uint8Array(t.memory.buffer,o,n)}}}async function De(){let r=new URL("tactus-keyboard.wasm",import.meta.url);r.searchParams.set("v","sha256-/vLUQ6IwOapJJlQnxvTQ1/zvgQ1lh1S1RWO8tF+Vc1E=");let e=await caches.open(Oe),t=await e.match(r);if(t)return t.arrayBuffer();let n=await fetch(r,{integrity:"sha256-/vLUQ6IwOapJJlQnxvTQ1/zvgQ1lh1S1RWO8tF+Vc1E=",credentials:"omit",referrerPolicy:"origin"});for(let o of await e.keys())await e.delete(o);return await e.put(r,n.clone()),n.arrayBuffer()}function Ne(r,e){let s=WebAssembly.Module.imports(r).map(({name:a})=>[a,()=>8]),i=(a,c)=>{for(let d of[a,c])new DataView(e()).setUint32(d,0);return 0};return{...Object.fromEntries(s),args_sizes_get:i,args_get:()=>0,environ_sizes_get:i,environ_get:()=>0,clock_time_get(a,c,d){let l=a===0?Date.now():performance.timeOrigin+performance.now();return new DataView(e()).setBigUint64(d,BigInt(Math.round(l*1e6)),!0),0},random_get(a,c){return crypto.getRandomValues(new Uint8Array(e(),a,c)),0},poll_oneoff(a,c,d,l){return new DataView(e()).setUint32(l,0),0},sched_yield:()=>0,proc_exit(a){throw new Error(`tactus-keyboard: the model stopped with status ${a}`)}}}var He=50,_e=500,ue=["insufficient","learning","match","uncertain","mismatch"],T=class r{#e;#t;#n;#r=new Map;#s;#o=Promise.resolve();#i=!1;#a=!1;#c=0;constructor(e,t,n){this.#e=e,this.#t=t,this.#n=n,this.#s={learnt:this.learnt,flagged:this.flagged}}static async open(e,t,n){let[o,s]=await Promise.all([le(),p.open(e)]),i=await s.read()??[],a=o.buffer(i.length+t.byteLength);a.set(i),a.set(new Uint8Array(t),i.length);let c=new TextDecoder().decode(o.buffer(o.open(i.length)));if(c)throw new Error(`tactus-keyboard: ${c}`);return new r(o,s,n)}get learnt(){return this.#e.learnt()}get flagged(){return this.#e.flagged()!==0}down(e,{cap:t,box:n,secret:o}){let{pointerId:s,timeStamp:i,clientX:a,clientY:c,pressure:d}=e,l=this.#d(t.name??t.text),h=[s,i,a,c,d,v(e)];this.#e.down(...h,l,n.left,n.top,n.width,n.height,o)}move(e){for(let t of de(e)){let{timeStamp:n,clientX:o,clientY:s,pressure:i}=t;this.#e.move(e.pointerId,n,o,s,i,v(t))}}up({pointerId:e,timeStamp:t,clientX:n,clientY:o}){let s=this.#e,i=ue[s.up(e,t,n,o,0,0)]??ue[0],a={verdict:i,score:s.score(),learnt:this.learnt},c=i==="mismatch"&&!this.#i;this.#i=i==="mismatch",c||a.learnt-this.#s.learnt>=He?this.#h():this.#a&&(clearTimeout(this.#c),this.#c=setTimeout(this.#h,_e)),this.#n.judged(a),c&&this.#n.stranger(a)}cancel(e){this.#e.cancel(e)}tell(e){this.#e[e](),this.#i=!1;let t=this.flush();return e!=="confirm"&&(this.#a=e==="vouch"),t}flush(){let{learnt:e,flagged:t}=this;if(e===this.#s.learnt&&t===this.#s.flagged&&!this.#a)return this.#o;clearTimeout(this.#c),this.#s={learnt:e,flagged:t};let o=this.#e.buffer(this.#e.save()).slice(),s=this.#o.then(()=>this.#t.write(o));return this.#o=s.catch(()=>{this.#s={learnt:0,flagged:!t}}),s}#h=()=>{this.flush().catch(this.#n.failed)};#d(e){let t=this.#r.get(e);if(t===void 0){let n=new TextEncoder().encode(e);this.#e.buffer(n.length).set(n),t=this.#e.name(),this.#r.set(e,t)}return t}};var L=class{#e;#t=he();#n=he();#r=[];constructor(e){this.#e=e}down(e,t){t.secret||this.#r.push({...t,event:e})}move(){}up(e){let t=this.#s(e.pointerId);t&&(t.lift=e),this.cancel(e.pointerId)}cancel(e){let t=this.#s(e);this.#r=this.#r.filter(n=>n!==t);for(let n=this.#r[0];n?.lift;n=this.#r[0])this.#r.shift(),this.#e(this.#o(n,n.lift))}#s(e){return this.#r.find(({event:t,lift:n})=>t.pointerId===e&&!n)}#o({cap:e,box:t,event:n},o){return{cap:e,time:n.timeStamp,hold:o.timeStamp-n.timeStamp,x:(n.clientX-t.left)/t.width-.5,y:(n.clientY-t.top)/t.height-.5,pressure:this.#t(n.pressure),size:this.#n(v(n)),driftX:(o.clientX-n.clientX)/t.width,driftY:(o.clientY-n.clientY)/t.height}}};function he(){let r=0,e=!1;return t=>t?(r||=t,e||=t!==r,e?f(t):null):null}function f(r){return Math.round(r*1e3)/1e3}function z(){let[r=0]=crypto.getRandomValues(new Uint32Array(1));return r/2**32}function A(r){return Math.floor(z()*r)}var Ke=25,ze=200,Ue=1e3,We=1e4,je=[400,413,422],M=class r{#e;#t;#n;#r=[];#s=!1;constructor(e,t,n){this.#e=e,this.#t=t,this.#n=n}static async open(e,t){return new r(e,await p.open(e),t)}add({cap:e,x:t,y:n,hold:o,pressure:s,size:i,driftX:a,driftY:c}){let d={key:e.name??e.text,x:f(t),y:f(n),hold_ms:Math.round(o),pressure:s,size:i,drift_x:f(a),drift_y:f(c)};return this.#r.push(d)>=Ke}close(){this.#s=!0}async flush(){let e=this.#r.splice(0);await navigator.locks.request(`tactus-keyboard ${this.#e}`,async()=>{let t=await this.#t.read(),n=t?JSON.parse(new TextDecoder().decode(t)):{waiting:[]},{waiting:o}=n;for(let s of e.slice(0,Ue-o.length))o.splice(A(o.length+1),0,s);o.length>=ze&&(n.batch??=o.splice(0)),await this.#o(n),!(!n.batch||this.#s)&&await this.#i(n.batch)&&await this.#o({waiting:o})})}#o(e){return this.#t.write(new TextEncoder().encode(JSON.stringify(e)))}async#i(e){let{endpoint:t,token:n}=this.#n,o=await fetch(t,{method:"POST",body:JSON.stringify({token:n,presses:e}),credentials:"omit",referrerPolicy:"origin",signal:AbortSignal.timeout(We)}).catch(()=>{});return o?.status===204||je.includes(o?.status??0)}};var pe=1/16,Fe=32;function C(r){return pe*Math.floor(r/pe+z())}function U(r,e){return Math.max(-e,Math.min(r,e))}function me(){let r=[];return({cap:e,time:t,hold:n,x:o,y:s,pressure:i,size:a,driftX:c,driftY:d})=>{if(e.action==="shift"||e.action==="layer")return;let l=e.width===1?o:r[A(r.length)];if(l===void 0)return;e.width===1&&r.push(o)>Fe&&r.shift();let h=[C(U(l,.5)),C(U(s,.5))],I=[C(U(c*e.width,1)),C(d)];m.addTouch?.(t,n,[...h,i,a,...I])}}var R=(r,e)=>`${e}/${r}`;async function fe(r,e,t){let{account:n="",onDevice:o,send:s="touches",token:i="",endpoint:a}=r,{population:c=new ArrayBuffer(0)}=r,d=s==="presses";b(["touches","presses","nothing"].includes(s),"send must be touches, presses or nothing"),b(n||!(o||d),"onDevice and presses need an account"),b(c instanceof ArrayBuffer,"population must be an ArrayBuffer"),b(i||!d,"presses need a token"),b(isSecureContext||!(o||d),"onDevice and presses need a page served by https");let l={recorders:[]},h;if(s==="touches"&&(h=me()),d){let I=a?new URL(a,document.baseURI):new URL("v1/presses",import.meta.url),B=await M.open(R(n,"presses"),{endpoint:I.href,token:i});h=ve=>B.add(ve)&&B.flush().catch(t.failed),l.pool=B}return h&&l.recorders.push(new L(h)),o&&(l.device=await T.open(R(n,e),c,t),l.recorders.push(l.device)),l}function be(r){return p.erase(R(r,"presses"))}async function ge(r){b(r,"erase needs an account");let e=["full","pin","presses"];await Promise.all(e.map(t=>p.erase(R(r,t))))}function b(r,e){if(!r)throw new TypeError(`tactus-keyboard: ${e}`)}var W=class extends HTMLElement{static observedAttributes=["layout"];#e=new E(this.attachShadow({mode:"open"}));#t=new x(this);#n=()=>this.#c==="pin"||!this.#t.ordinary;#r=new S;#s=new k(this.#e,this.#t,this.#r,this.#n);#o;#i;#a=Promise.resolve();constructor(){super(),this.#h()}start(e={}){this.#m();let t={...e};return this.#o=t,this.#u(async()=>{let n=await fe(t,this.#c,{judged:i=>this.#p("tactus-verdict",i),stranger:i=>this.#p("tactus-stranger",i),failed:this.#l});if(this.#o!==t)return;this.#i=n,this.#r.replace(n.recorders);let{flagged:o,learnt:s}=this;o&&this.#p("tactus-stranger",{verdict:"mismatch",score:0,learnt:s})})}async stop(){let{account:e,send:t}=this.#o??{};this.#i?.pool?.close(),this.#m(),await this.#u(async()=>{e&&t==="presses"&&await be(e)})}async erase(e=this.#o?.account??""){this.stop().catch(this.#l),await this.#u(()=>ge(e))}vouch(){return this.#f("vouch")}confirm(){return this.#f("confirm")}reset(){return this.#f("reset")}async flush(){await this.#a,await Promise.all([this.#i?.device?.flush(),this.#i?.pool?.flush()])}get learnt(){return this.#i?.device?.learnt??0}get flagged(){return this.#i?.device?.flagged??!1}connectedCallback(){document.addEventListener("visibilitychange",this.#d)}disconnectedCallback(){document.removeEventListener("visibilitychange",this.#d),this.#d()}attributeChangedCallback(e,t,n){t!==n&&(this.#h(),this.#o&&this.start(this.#o).catch(this.#l))}get#c(){return this.getAttribute("layout")==="pin"?"pin":"full"}#h(){this.#s.reset(),this.#c==="pin"?this.#e.draw(ae,"PIN pad"):this.#e.draw(ie,"Keyboard")}#d=()=>{this.isConnected&&!document.hidden||(this.#s.reset(),ye(this.#i).catch(this.#l))};#m(){let e=ye(this.#i).catch(this.#l);this.#r.replace([]),this.#o=this.#i=void 0,this.#u(()=>e)}#f(e){let t=async()=>this.#i?.device?.tell(e);return this.#i?t():this.#u(t)}#u(e){let t=this.#a.then(e);return this.#a=Promise.allSettled([t]),t}#l=e=>this.#p("tactus-error",e);#p(e,t){this.dispatchEvent(new CustomEvent(e,{detail:t,bubbles:!0,composed:!0}))}};async function ye(r){await Promise.all([r?.device?.tell("reset"),r?.pool?.flush()])}g(V)();customElements.get("tactus-keyboard")||customElements.define("tactus-keyboard",W);export{W as TactusKeyboard};
